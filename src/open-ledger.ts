import { type ClockInput, type Config, type Folders, toClock } from './base/index.ts';
import { PACKET_ROWS } from './context/index.ts';
import { Ledger, upgradeStore } from './ledger/index.ts';
import { COMMIT_ROWS, hiddenAmong, outdatedAmong, stateOfForgetting } from './memory/index.ts';
import { MESSAGE_ROWS, projectOfSession } from './sessions/index.ts';
import { openStore } from './store/index.ts';

interface LedgerOptions {
  database?: string | undefined;
  keys?: string | undefined;
  clock?: ClockInput | undefined;
  /** The default durability, which config can override. */
  durability?: 'normal' | undefined;
}

/**
 * Opens the store and its ledger, and creates them on first use. Agent hooks call this directly, because they need no
 * other service.
 */
export async function openLedger(
  { config, folders }: { config: Config; folders: Pick<Folders, 'data'> },
  { database, keys: givenKeys, clock, durability }: LedgerOptions,
): Promise<Ledger> {
  const { store, keys, needsUpgrade } = await openStore(folders.data, database, {
    keys: givenKeys,
    durability: config.durability ?? durability,
  });
  const ledger = new Ledger({
    store,
    keys,
    config,
    clock: toClock(clock),
    rowChecks: [PACKET_ROWS, COMMIT_ROWS, MESSAGE_ROWS],
    lookups: { projectOfSession, hiddenAmong, stateOfForgetting, outdatedAmong },
    place: { dataFolder: folders.data, database },
    // A replica that is given a database and its keys has no project registry folder, because it keeps nothing on disk.
    projectsFolder: database && givenKeys ? undefined : folders.data,
  });
  try {
    if (needsUpgrade) await upgradeStore(ledger);
    return ledger;
  } catch (error) {
    await store.close();
    throw error;
  }
}
