import type { Caller, Config } from '../../base/index.ts';
import { servedPackets } from '../../context/index.ts';
import type { ReadAhead } from '../../ledger/index.ts';
import { countAhead } from '../../search/index.ts';
import { zoneOf } from '../../sessions/index.ts';
import type { Edit } from '../edits.ts';
import { assertWithinRate } from '../gates/review.ts';
import { LIVE_ITEMS } from '../indexing.ts';
import { repeatHashes } from '../repeats.ts';
import { lastRevisionId, liveByHash } from '../revisions.ts';
import { latestCommit } from './commit.ts';
import { echoReference } from './echoes.ts';

/** A commit of more edits gets a transaction of its own, because each edit may need round trips. */
const MAX_SHARING_EDITS = 5;

/** Lists what a commit of new items will read. Edits that hold a secret, or that change an item, need further reads. */
export function prefetchForCommit(config: Config, caller: Caller, message: string, edits: readonly Edit[]): ReadAhead {
  const contents = edits.flatMap((edit) => (edit.op === 'insert' ? edit.content : []));
  return {
    texts: [message, ...contents],
    areRaw: true,
    mayShare: edits.length <= MAX_SHARING_EDITS,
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
