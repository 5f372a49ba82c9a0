import type { Caller } from '../../base/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import { openLedger } from '../../open-ledger.ts';
import { currentSessionId } from '../../sessions/index.ts';
import { callerOf } from './caller.ts';
import type { EventOrigin } from './events.ts';
import type { Hook } from './hook.ts';

export interface HookWithStore extends Hook {
  ledger: Ledger;
  /** The agent as a caller, in the Docket session that its transcript is recorded to. */
  caller: Caller;
}

export async function withStore<Result>(
  hook: Hook,
  { sessionId: id }: EventOrigin,
  work: (hook: HookWithStore) => Promise<Result>,
): Promise<Result> {
  const ledger = await openLedger(hook, hook.options);
  try {
    const origin = { format: hook.agent.name, id };
    const sessionId = await ledger.read(callerOf(hook).profile, (view) => currentSessionId(view, origin));
    return await work({ ...hook, ledger, caller: callerOf(hook, sessionId) });
  } finally {
    await ledger.store.close();
  }
}
