export { type EvalReport, evaluate } from './evaluate.ts';
export { type Evidence, scorePacket } from './score.ts';
export { type EvalSuite, readEvalSuite } from './suite.ts';
