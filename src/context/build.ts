import type { Caller, Config } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { compile } from './compile.ts';
import { givenSource, readParent } from './given.ts';
import type { Packet } from './packet.ts';
import { recordPacket } from './packet-store.ts';
import { planTask } from './resolve-task.ts';
import type { Source } from './source.ts';
import type { TaskFields } from './task.ts';

export interface ContextServices {
  config: Config;
  ledger: Ledger;
  sources: readonly Source[];
}

export async function buildPacket(
  { config, ledger, sources }: ContextServices,
  caller: Caller,
  input: TaskFields,
): Promise<Packet> {
  const { parent: parentId } = input;
  const parent =
    parentId === undefined ? undefined : await ledger.read(caller.profile, (view) => readParent(view, parentId));
  const plan = await planTask(input, config, caller, await ledger.kitOf(caller.profile), parent);
  const compiled = await compile(plan, [...sources, givenSource(input, parent)], caller, ledger.clock());
  return ledger.write(caller, (journal) => recordPacket(journal, compiled, plan.policyHash()));
}
