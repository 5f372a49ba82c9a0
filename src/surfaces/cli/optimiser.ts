import { setFlagsFromString } from 'node:v8';

/** A command ends before optimised parsers would pay off, and Node waits for the optimiser before it exits. */
export function skipWasmOptimiser(): void {
  setFlagsFromString('--liftoff-only');
}
