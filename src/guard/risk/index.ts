export { type Action, actionSchema } from './action.ts';
export type { Risk, Surroundings } from './assessment.ts';
export { type CallEffects, effectsOfToolCall, operationsOfToolCall, rateAction } from './rate-action.ts';
export { type NestedCall, readToolScript } from './tools/nested-calls.ts';
export { hasWildcard, nameMatches } from './wildcards.ts';
