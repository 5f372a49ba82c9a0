import { groupBy, lowestTrust, o200k, plural, sum } from '../../base/index.ts';
import { hashOfSpeltParts, PLAIN_TASK, type Receipt, recordPacket } from '../../context/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { runCached, type Tables } from '../../store/index.ts';
import type { Adoption } from './adoption.ts';
import { digestOf } from './conversations.ts';
import type { Turn } from './turn.ts';

async function isContinued(
  journal: Journal,
  turns: readonly Turn[],
  { packet_id, packet_turns, packet_digest }: Tables['conversations'],
): Promise<boolean> {
  return (
    packet_turns <= turns.length &&
    digestOf(journal, turns.slice(0, packet_turns)) === packet_digest &&
    isStored(journal, packet_id)
  );
}

export async function isStored({ db, profile }: Journal, id: string): Promise<boolean> {
  const [row] = await runCached(db, 'packet hash', [profile, id], () =>
    db.selectFrom('packets').select('hash').where('profile', '=', profile).where('id', '=', id),
  );
  return Boolean(row?.hash);
}

/** It lists only the turns that its parent does not have. */
export async function recordAdoptedPacket(
  journal: Journal,
  adoption: Adoption,
  sessionId: string | null,
  earlier: Tables['conversations'] | undefined,
  tokens: number,
) {
  const { turns, taskType, maxTokens = tokens, memoryId, destination } = adoption;
  const parent = earlier && (await isContinued(journal, turns, earlier)) ? earlier : undefined;
  const own = turns.slice(parent?.packet_turns ?? 0);
  const receipt = receiptOf(adoption);
  const hashed = {
    taskType,
    privacy: 'remote_allowed',
    policy: { remoteAllowed: true, redactions: receipt.redactions.length },
  } as const;
  const summary = turns.findLast(({ said }) => said?.role === 'user')?.said?.content ?? '';
  const task = {
    id: taskType,
    type: taskType,
    summary,
    privacy: hashed.privacy,
    maxTokens,
    sessionId,
    model: destination.model,
    ...PLAIN_TASK,
  };
  const draft = {
    taskType,
    privacy: hashed.privacy,
    policy: hashed.policy,
    hash: hashOfSpeltParts(
      turns.map(({ spelt }) => spelt),
      hashed,
    ),
    parentId: earlier?.packet_id ?? null,
    taskId: task.id,
    trust: lowestTrust(['agent', ...turns.map(({ trust }) => trust)]),
    tokens,
    text: '',
    parts: own.flatMap(({ parts }) => parts),
    items: [],
    receipt,
    task,
  };
  const references = [
    ...[parent?.packet_id ?? memoryId].flatMap((id) => (id ? `packet:${id}` : [])),
    ...own.flatMap(({ files, redactions }) => [
      ...files.map((path) => `file:${path}`),
      ...redactions.map(({ fingerprint }) => `secret:${fingerprint}`),
    ]),
  ];
  return recordPacket(
    journal,
    { draft, references, stays: false, continues: parent !== undefined },
    journal.kit.policyHash(),
  );
}

function receiptOf({ turns, unscanned, notes }: Adoption): Receipt {
  const secrets = groupBy(
    turns.flatMap(({ redactions }) => redactions),
    ({ fingerprint }) => fingerprint,
  );
  return {
    tokenizer: o200k.name,
    estimated: false,
    margin: null,
    sections: [...groupBy(turns, ({ parts }) => parts[0]?.section ?? '')].map(([name, own]) => ({
      name,
      tokens: sum(own, (turn) => turn.tokens),
      items: 0,
    })),
    excluded: [],
    leftOut: {},
    redactions: [...secrets].flatMap(([fingerprint, [first, ...others]]) =>
      fingerprint && first ? { kind: first.kind, fingerprint, count: others.length + 1 } : [],
    ),
    localOnly: false,
    adopted: true,
    unscanned,
    notes: unscanned > 0 ? [...notes, `${plural(unscanned, 'part')} passed without being scanned.`] : notes,
  };
}
