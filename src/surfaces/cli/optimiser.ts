import { setFlagsFromString } from 'node:v8';

/** A command ends before optimised parsers would pay off, and Node waits for the optimiser before it exits. */
export function skipWasmOptimiser(): void {
  setFlagsFromString('--liftoff-only');
}

/** V8 renames its flags, and complains of one that it does not know. */
const SOONER_BY_NODE: Record<number, string> = {
  20: '--interrupt-budget=2000',
  22: '--invocation-count-for-turbofan=100',
  24: '--invocation-count-for-turbofan=100',
};

/** V8 optimises a function after thousands of calls, and an agent makes some hundreds in the life of its gateway. */
export function optimiseSooner(): void {
  const flag = SOONER_BY_NODE[Number.parseInt(process.versions.node, 10)];
  if (flag) setFlagsFromString(flag);
}
