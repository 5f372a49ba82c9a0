export { type AgentCall, assessAgentCall } from './agent-calls.ts';
export { type Approval, deniedAmong } from './approvals.ts';
export { assess, pathMatcher, rankOf } from './assess.ts';
export { type Assessment, assessmentSchema } from './assessment-schema.ts';
export {
  type AuthorizationRequest,
  authorize,
  type Decision,
  decisionSchema,
  type GuardServices,
} from './authorize.ts';
export type { Grant } from './grants.ts';
export { GUARD_OPERATIONS, type GuardApi, guardApi } from './operations.ts';
export { type Pattern, recordPattern, watchConfidence, watchForRetry } from './patterns.ts';
export {
  type Action,
  type CallEffects,
  effectsOfToolCall,
  type NestedCall,
  type PathSearch,
  readToolScript,
} from './risk/index.ts';
export { decisionsOfSession } from './session-decisions.ts';
