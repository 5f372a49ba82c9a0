import type { Packet, Receipt } from '../api/types.ts';
import { plural } from '../ui/format.ts';
import { Card, DetailList, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { FilePath } from '../ui/text.tsx';
import { nameOf } from './origin.ts';

/** The exclusion reasons that explain why a packet stopped growing. Other reasons apply to a single candidate. */
const STOP_REASONS: Record<string, (candidates: string) => string> = {
  budget: (candidates) => `The budget ran out, and ${candidates} did not fit.`,
  item_limit: (candidates) => `The item limit kept ${candidates} out.`,
  low_relevance: (candidates) => `The remaining ${candidates} matched too weakly.`,
};

const whyItStopped = ({ leftOut }: Receipt): string =>
  Object.entries(STOP_REASONS)
    .flatMap(([reason, describe]) => (leftOut[reason] ? describe(plural(leftOut[reason], 'candidate')) : []))
    .join(' ') || 'The sources had no more eligible candidates.';

export function describeFolding({ turns, messages, digestTokens, results }: NonNullable<Receipt['folded']>): string {
  const digest = `${plural(turns, 'turn')} (${plural(messages, 'message')}) folded into a digest of ${plural(digestTokens, 'token')}`;
  return [turns > 0 && digest, results > 0 && `${plural(results, 'tool result')} shortened`]
    .filter(Boolean)
    .join(', and ');
}

/**
 * Explains why nothing more was added to the packet, which words had no match, and what was compacted. Docket selects
 * nothing for another program's request, so only its compaction is shown.
 */
export function Selection({ packet: { receipt } }: { packet: Packet }) {
  const { adopted, unmatched = [], folded } = receipt;
  if (adopted && !folded) return null;
  const words = unmatched.map((word) => <code key={word}>{word}</code>);
  return (
    <div className="card padded">
      <DetailList
        of={{
          'Why it stopped': !adopted && whyItStopped(receipt),
          'Unmatched words': words.length > 0 && <span className="words">{words}</span>,
          Compaction: folded && describeFolding(folded),
        }}
      />
    </div>
  );
}

export const relatedIn = ({ items }: Packet) => items.filter(({ kind }) => kind === 'related' || kind === 'history');

export const Related = ({ packet }: { packet: Packet }) => (
  <Card title="Related files and commits" aside="With the reason why each is related">
    <Rows of={relatedIn(packet)}>
      {(item) => (
        <Row
          key={item.part}
          title={item.path ? <FilePath path={item.path} /> : nameOf(item)}
          after={<span className="numeric">{plural(item.tokens, 'token')}</span>}
        >
          {item.reason}
        </Row>
      )}
    </Rows>
  </Card>
);
