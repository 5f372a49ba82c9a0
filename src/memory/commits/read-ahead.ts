import type { Caller, Config } from '../../base/index.ts';
import { servedPackets } from '../../context/index.ts';
import type { ReadAhead, View } from '../../ledger/index.ts';
import { countAhead } from '../../search/index.ts';
import { messageRowWithId, zoneOf } from '../../sessions/index.ts';
import type { Edit } from '../edits.ts';
import { assertWithinRate } from '../gates/review.ts';
import { LIVE_ITEMS, liveItems } from '../indexing.ts';
import { repeatHashes } from '../repeats.ts';
import { currentRows, hydrate, keyHash, labelOf, lastRevisionId, liveByHash, liveRowsByHash } from '../revisions.ts';
import { GLOBAL } from '../settings.ts';
import { latestCommit } from './commit.ts';
import { echoReference } from './echoes.ts';
import { setsItem, targetsReadBy } from './edit-targets.ts';

/** A commit with more edits than this gets a transaction of its own, because each edit may need round trips. */
const MAX_SHARING_EDITS = 5;

/** Lists what a commit will probably read. */
export function prefetchForCommit(config: Config, caller: Caller, message: string, edits: readonly Edit[]): ReadAhead {
  const contents = edits.flatMap((edit) => (edit.op === 'insert' ? edit.content : []));
  const isShort = edits.length <= MAX_SHARING_EDITS;
  const labels = (isShort ? edits.filter(setsItem) : []).flatMap(
    ({ title = null, tags = [], key = null, metadata }) =>
      labelOf({ title, tags, key, metadata: metadata ?? undefined }) ?? [],
  );
  return {
    texts: [message, ...edits.flatMap((edit) => ('content' in edit && edit.content) || []), ...labels],
    areRaw: true,
    mayShare: isShort,
    prepare: (profileServices) =>
      countAhead(
        profileServices,
        LIVE_ITEMS,
        contents.map((content) => profileServices.redact(content).text),
      ),
    reads(view) {
      const served = servedPackets(view, caller);
      return [
        zoneOf(view),
        ...(isShort ? [readChanged(view, edits), ...readSources(view, edits)] : []),
        latestCommit(view),
        lastRevisionId(view),
        view.fullText.lastKey(view.db, view.profile),
        liveByHash(
          view,
          'repeat_hash',
          contents.flatMap((content) => repeatHashes(view.profileServices, content)),
        ),
        ...(caller.role === 'agent'
          ? [
              served.trust(),
              served.latest(1),
              served.holding(contents.map(echoReference)),
              assertWithinRate({ ...view, caller }, config),
            ]
          : []),
      ];
    },
  };
}

/** Reads the revisions that the edits may replace, and then all that is needed to retire them. */
async function readChanged(view: View, edits: readonly Edit[]): Promise<unknown> {
  const keys = edits
    .filter(setsItem)
    .flatMap(({ namespace = GLOBAL, key }) => (key ? keyHash(view.profileServices, namespace, key) : []));
  const found = await Promise.all([currentRows(view, targetsReadBy(edits)), liveRowsByHash(view, 'key_hash', keys)]);
  const ids = found.flat().map(({ id }) => id);
  // An edit that states no key keeps the item's key, and the commit checks that no other item has it.
  const keptKeys = found[0].flatMap(({ key_hash }) => key_hash ?? []);
  return Promise.all([
    liveRowsByHash(view, 'key_hash', keys.length > 0 ? [] : keptKeys),
    ...found.map((rows) => hydrate(view, rows)),
    view.rows.find('memory_revisions', { id: ids }),
    liveItems(view).rowsOf(ids),
  ]);
}

const readSources = (view: View, edits: readonly Edit[]): Promise<unknown>[] =>
  edits.filter(setsItem).flatMap(({ derivedFrom = [] }) => derivedFrom.map((id) => messageRowWithId(view, id)));
