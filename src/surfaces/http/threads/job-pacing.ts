// The scheduler has a thread of its own, but it shares the cores and the database with requests. After a start it may have
// thousands of profiles to visit, so it slows down while the server is busy. The two threads share one flag for that.
import { SECOND } from '../../../base/index.ts';

/** The server counts as busy while a thread that answers requests works for more than this share of the time. */
const BUSY_UTILIZATION = 0.5;
const SAMPLE_INTERVAL_MS = 250;
/** While the server is busy, the scheduler pauses this many times as long as it has worked, up to a limit. */
const PAUSE_FACTOR = 9;
const MAX_PAUSE_MS = 5 * SECOND;

/** The scheduler works in bursts of this length, because on SQLite each of its writes empties the other threads' page caches. */
const MIN_WORK_MS = 200;

export type BusyFlag = Int32Array;

/**
 * Returns a flag that other threads can read, which says whether the server is busy. It is updated until the signal aborts.
 * `workerTimes` returns how many milliseconds each worker that answers requests has worked so far.
 */
export function watchLoad(signal: AbortSignal, workerTimes: () => number[] = () => []): BusyFlag {
  const flag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const sample = () => ({
    at: performance.now(),
    times: [performance.eventLoopUtilization().active, ...workerTimes()],
  });
  let last = sample();
  const timer = setInterval(() => {
    const now = sample();
    const mostWorked = Math.max(...now.times.map((time, thread) => time - (last.times[thread] ?? 0)));
    Atomics.store(flag, 0, Number(mostWorked > BUSY_UTILIZATION * (now.at - last.at)));
    last = now;
  }, SAMPLE_INTERVAL_MS).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
  return flag;
}

/** Returns the milliseconds to pause after working for `workedMs` since the last pause. */
export const pauseAfter = (flag: BusyFlag, workedMs: number): number =>
  Atomics.load(flag, 0) === 1 && workedMs >= MIN_WORK_MS ? Math.min(workedMs * PAUSE_FACTOR, MAX_PAUSE_MS) : 0;
