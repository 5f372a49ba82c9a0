export { type Action, actionSchema } from './action.ts';
export type { Risk, Surroundings } from './assessment.ts';
export { pathsOfToolCall, rateAction } from './rate-action.ts';
