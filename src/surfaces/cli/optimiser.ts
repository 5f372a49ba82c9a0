import { setFlagsFromString } from 'node:v8';

/**
 * Turns off V8's optimising WebAssembly compiler. A command ends before optimised parsers would pay off, and Node waits
 * for that compiler before it exits.
 */
export function skipWasmOptimiser(): void {
  setFlagsFromString('--liftoff-only');
}
