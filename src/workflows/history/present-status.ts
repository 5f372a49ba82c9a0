// A run's row says how the run last left it. A denial or a crash comes later, and is worked out when the run is read.
import { hostname } from 'node:os';
import { DAY, sha256 } from '../../base/index.ts';
import { deniedAmong } from '../../guard/index.ts';
import type { View } from '../../ledger/index.ts';
import type { RunStatus, StoredRun } from './record.ts';

export interface RunProcess {
  /** A hash of the machine's name. */
  host: string;
  pid: number;
  /** It tells this process from an earlier one with the same id, as in a container that was restarted. */
  startedAt: number;
}

export const thisProcess = (): RunProcess => ({
  host: sha256(hostname()).slice(0, 12),
  pid: process.pid,
  startedAt: Math.floor(performance.timeOrigin),
});

/** A process on another machine cannot be looked for, so its run counts as interrupted after this long. */
const LONGEST_RUN = DAY;

/** The status in the row of a run that may now have the key's status. */
export const STORED_AS: Partial<Record<RunStatus, 'running' | 'waiting'>> = {
  interrupted: 'running',
  refused: 'waiting',
};

export async function presentStatus(view: View, { record, process: owner }: StoredRun): Promise<RunStatus> {
  const { status, decisions, startedAt } = record;
  if (status === 'running') {
    const isOver =
      owner?.host === thisProcess().host ? !isAlive(owner) : view.now - Date.parse(startedAt) > LONGEST_RUN;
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
