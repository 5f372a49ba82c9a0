import { Link } from 'react-router';
import type { Message, SessionEvent, UsedSource } from '../api/types.ts';
import { pathToImpact, useAllowedLink } from '../memory/impact.tsx';
import { ToolCalls } from '../packets/calls.tsx';
import { annotate } from '../ui/annotate.tsx';
import { capitalised, shortId } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Badge, IdLink, pathTo, Time, TrustBadge } from '../ui/labels.tsx';
import { useShowMore } from '../ui/lists.tsx';
import { StoredText } from '../ui/text.tsx';

type DisplayedMessage = Omit<Message, 'id' | 'sessionId' | 'localOnly'> & Partial<Pick<Message, 'localOnly'>>;

export function MessageCard({ message }: { message: DisplayedMessage }) {
  const { seq, role, name, content, toolCalls, usedSources, trust, createdAt, localOnly, erased } = message;
  return (
    <article className={`card message ${role}`} aria-label={`Message ${seq}`}>
      <div className="meta">
        <b>{annotate(name ?? capitalised(role))}</b>
        {name && <span>{role}</span>}
        <Time at={createdAt} />
        {trust === 'external' && <TrustBadge trust={trust} />}
        {localOnly && <Badge>local only</Badge>}
        {erased && <Badge tone="danger">erased</Badge>}
        <span className="seq">#{seq}</span>
      </div>
      {content && <StoredText text={content} mono={role === 'tool'} first={role === 'tool' ? 1000 : 4000} />}
      <ToolCalls calls={toolCalls} />
      {usedSources.length > 0 && <Sources sources={usedSources} />}
    </article>
  );
}

export const UNFINISHED = {
  failed: 'The reply failed',
  cancelled: 'The reply was stopped',
  truncated: "The reply was cut off at the model's output limit",
};

export const Unfinished = ({ why, problem, text, packetId }: Extract<SessionEvent, { kind: 'unfinished' }>) => (
  <div className={why === 'failed' ? 'callout danger' : 'callout warning'}>
    <div className="grow">
      <strong>{UNFINISHED[why]}</strong>
      {why === 'failed' && problem && <p>{annotate(problem)}</p>}
      {text && <StoredText text={text} first={1000} />}
    </div>
    {packetId && <IdLink kind="packet" id={packetId} />}
  </div>
);

const DAMAGED_RECORDS = { message: 'This message', packet: 'A packet', call: 'A model call', entry: 'A ledger entry' };

export const describeDamage = ({ what, entry }: Extract<SessionEvent, { kind: 'damaged' }>): string =>
  `${DAMAGED_RECORDS[what]}${entry ? ` (entry ${entry})` : ''} was changed in the store, so its events cannot be shown.`;

const rankOf = ({ type }: UsedSource): number => (type === 'packet' ? 0 : type === 'memory' ? 2 : 1);

function Sources({ sources }: { sources: UsedSource[] }) {
  const allowedLink = useAllowedLink();
  const described = sources.map((source) => ({ source, name: describe(source) }));
  described.sort((a, b) => rankOf(a.source) - rankOf(b.source) || a.name[0].localeCompare(b.name[0]));
  const [shown, more] = useShowMore(described, 20);
  return (
    <div className="sources">
      <span className="muted">Sources</span>
      {shown.map(({ source, name: [text, address] }) => {
        const [label, to] = [annotate(text), allowedLink(address)];
        return to ? (
          <Link key={source.hash} className={`chip ${source.type}`} to={to}>
            {source.type === 'packet' && <Icon name="packet" />}
            {label}
          </Link>
        ) : (
          <span key={source.hash} className="chip">
            {label}
          </span>
        );
      })}
      {more}
    </div>
  );
}

/**
 * Returns a source's label and, if it has a page in the console, that page's path. A stored URL never becomes a link.
 */
function describe(source: UsedSource): [label: string, to?: string] {
  switch (source.type) {
    case 'packet':
      return [`packet ${shortId(source.id)}`, pathTo('packet', source.id)];
    case 'file': {
      const lines = source.startLine ? `:${source.startLine}–${source.endLine ?? source.startLine}` : '';
      return [source.path + lines, pathToImpact(`file:${source.path}`)];
    }
    case 'memory':
      return /^[0-9a-f]{24}$/.test(source.id)
        ? [`item ${shortId(source.id)}`, pathTo('item', source.id)]
        : [source.id, '/memory'];
    case 'upload':
      return /^[0-9a-f]{24}$/.test(source.id) && !source.name
        ? [`document ${shortId(source.id)}`, pathTo('document', source.id)]
        : [`upload ${source.name ?? source.id}`];
    case 'github_issue':
    case 'github_pull_request':
      return [`${source.repository}#${source.number} ${source.title ?? ''}`];
    default:
      return [`${source.type} ${source.name ?? source.id}`];
  }
}
