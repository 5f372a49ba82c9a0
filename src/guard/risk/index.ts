export { type Action, actionSchema } from './action.ts';
export type { RatingContext, Risk } from './analysis.ts';
export {
  type CallEffects,
  effectsOfToolCall,
  operationsOfToolCall,
  type PathSearch,
  rateAction,
} from './rate-action.ts';
export { type NestedCall, readToolScript } from './tools/nested-calls.ts';
export { hasWildcard, nameMatches } from './wildcards.ts';
