import { Fragment, useRef } from 'react';
import { Link } from 'react-router';
import type { Packet, PacketItem, Part } from '../api/types.ts';
import { useAllowedLink } from '../memory/impact.tsx';
import { annotate } from '../ui/annotate.tsx';
import { capitalised, firstLine, inWords, number } from '../ui/format.ts';
import { IdLink, TrustBadge } from '../ui/labels.tsx';
import { Card, DetailList, Gauge } from '../ui/layout.tsx';
import { useShowMore } from '../ui/lists.tsx';
import { FilePath, Listing } from '../ui/text.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { linkOf, nameOf, sectionOf } from './origin.ts';

interface PartEntry {
  index: number;
  part: Part;
  /** The retrieved item behind the part. It is undefined for parts that the caller supplied. */
  item: PacketItem | undefined;
}

function titleOf({ part, item }: PartEntry): string {
  if (item && item.kind !== 'memory' && item.kind !== 'message') return nameOf(item);
  return firstLine(part.body) || capitalised(inWords(part.kind));
}

/** Shows a packet's sections and parts as a tree, next to the details of the selected part. */
export function Parts({ packet: { parts, items } }: { packet: Packet }) {
  const { values, linkWith } = useUrlState();
  const itemAt = new Map(items.map((item) => [item.part, item]));
  const pieces = parts.map((part, index): PartEntry => ({ index, part, item: itemAt.get(index) }));
  const chosen = pieces[Number(values.part ?? items.find(({ path }) => path)?.part)] ?? pieces[0];
  const [shown, more] = useShowMore(pieces, 200);
  const detail = useRef<HTMLDivElement>(null);
  return (
    <div className="split">
      <nav className="card tree" aria-label="Parts">
        <div className="tree-columns" aria-hidden="true">
          <span>In the order of the text</span>
          {items.length > 0 && <span>Score</span>}
          {items.length > 0 && <span>Tokens</span>}
        </div>
        {shown.map((piece) => {
          const { index, part, item } = piece;
          const { title, colour } = sectionOf(part.section);
          return (
            <Fragment key={index}>
              {parts[index - 1]?.section !== part.section && (
                <h2 className={colour}>
                  <i className="swatch" /> {title}
                </h2>
              )}
              <Link
                replace
                className={colour}
                to={linkWith({ part: String(index) })}
                aria-current={piece === chosen ? 'true' : undefined}
                onClick={() => detail.current?.scrollIntoView({ block: 'nearest' })}
              >
                {item?.path ? <FilePath path={nameOf(item)} /> : <span>{annotate(titleOf(piece))}</span>}
                <span className="score">
                  {item && (
                    <>
                      <Gauge value={item.score} of={1} /> {item.score.toFixed(2)}
                    </>
                  )}
                </span>
                <span className="numeric">{item && number(item.tokens)}</span>
              </Link>
            </Fragment>
          );
        })}
        {more}
      </nav>
      <div ref={detail}>{chosen && <PartDetail key={chosen.index} piece={chosen} />}</div>
    </div>
  );
}

function PartDetail({ piece: { part, item } }: { piece: PartEntry }) {
  const [to, label] = (item && linkOf(item)) ?? [];
  const link = useAllowedLink()(to);
  return (
    <Card
      title={item ? <span className={item.path && 'mono'}>{nameOf(item)}</span> : capitalised(inWords(part.kind))}
      aside={
        <>
          {link && <Link to={link}>{label}</Link>}
          <TrustBadge trust={part.trust} />
        </>
      }
    >
      <div className="padded ruled">
        <DetailList
          of={{
            'Why it is in': item?.reason ?? 'It came with the request.',
            Score: item && `${item.score.toFixed(2)} within its section`,
            Symbols: item?.symbols?.join(', '),
            'Written by': item?.commitId && <IdLink kind="commit" id={item.commitId} />,
            Role: !item && part.role,
            Tool: part.tool?.name,
          }}
        />
      </div>
      <Listing text={part.body} firstLine={item?.startLine} />
    </Card>
  );
}
