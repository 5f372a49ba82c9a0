import { once } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { Ledger } from '../ledger.ts';
import { type CheckRunner, runCheck, type VerificationCheck } from './checks.ts';

/** The number of threads is limited because each needs a database connection of its own. */
const MAX_THREADS = 4;

type ThreadInput = Ledger['place'] & { keys: string; profile: string };

/** Starts a thread for each core, passes `work` a runner for each, and stops the threads when `work` ends. */
export async function withThreads<Result>(
  { place, keys, store }: Ledger,
  profile: string,
  work: (runners: CheckRunner[]) => Promise<Result>,
): Promise<Result> {
  const script = createRequire(import.meta.url).resolve('#assets/verify-worker.js');
  const options = { execArgv: [], workerData: { ...place, keys: keys.text, profile } satisfies ThreadInput };
  const count = Math.min(availableParallelism(), MAX_THREADS);
  const workers = Array.from({ length: count }, () => new Worker(script, options).on('error', () => {}));
  const exits = workers.map((worker) => new Promise((resolve) => worker.on('exit', resolve)));
  const runnerOn = (worker: Worker) => async (check: VerificationCheck) => {
    worker.postMessage(check);
    return (await once(worker, 'message'))[0];
  };
  try {
    return await work(workers.map(runnerOn));
  } catch (error) {
    throw store.explain(error);
  } finally {
    // A thread is asked to stop and is not terminated, so that it closes its connection.
    for (const worker of workers) worker.postMessage(null);
    await Promise.all(exits);
  }
}

/** Runs in a thread, and answers each check that the main thread sends. An error ends the thread, and reaches the caller. */
export async function serveChecks(open: (assignment: ThreadInput) => Promise<Ledger>): Promise<void> {
  const assignment: ThreadInput = workerData;
  const ledger = await open(assignment);
  const port = parentPort;
  port?.on('message', async (check: VerificationCheck | null) => {
    if (check) return port.postMessage(await runCheck(ledger, assignment.profile, check));
    await ledger.store.close();
    port.close();
  });
}
