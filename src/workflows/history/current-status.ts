// A run's row holds the status that the run last wrote. A denial or a crash happens after that, so the current status
// is computed when the run is read.
import { hostname } from 'node:os';
import { DAY, sha256 } from '../../base/index.ts';
import { deniedAmong } from '../../guard/index.ts';
import type { View } from '../../ledger/index.ts';
import type { RunProcess, RunStatus, StoredRun } from './record.ts';

export const thisProcess = (): RunProcess => ({
  host: sha256(hostname()).slice(0, 12),
  pid: process.pid,
  startedAt: Math.floor(performance.timeOrigin),
});

/** A process on another machine cannot be checked, so its run counts as interrupted after this long. */
const MAX_RUN_DURATION = DAY;

/** Maps each computed status to the status that such a run has in its row. */
export const STORED_AS: Partial<Record<RunStatus, 'running' | 'waiting'>> = {
  interrupted: 'running',
  refused: 'waiting',
};

export async function currentStatus(view: View, { record, process: owner }: StoredRun): Promise<RunStatus> {
  const { status, decisions, startedAt } = record;
  if (status === 'running') {
    const isOver =
      owner?.host === thisProcess().host ? !isAlive(owner) : view.now - Date.parse(startedAt) > MAX_RUN_DURATION;
    return isOver ? 'interrupted' : status;
  }
  if (status !== 'waiting') return status;
  const awaited = decisions.flatMap(({ outcome, approvalId }) => (outcome === 'waiting' && approvalId) || []);
  const denied = await deniedAmong(view, awaited);
  return denied.size > 0 && awaited.every((id) => denied.has(id)) ? 'refused' : status;
}

function isAlive({ pid, startedAt }: RunProcess): boolean {
  if (pid === process.pid) return startedAt === thisProcess().startedAt;
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
