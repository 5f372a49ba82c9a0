import type { Packet } from '../api/types.ts';
import { number } from '../ui/format.ts';
import { NO_BUDGET, sectionOf } from './origin.ts';

export function Budget({ packet: { tokens, task, receipt } }: { packet: Packet }) {
  // A packet that records another program's request has no budget, and neither does one built with `NO_BUDGET`.
  const budget = receipt.adopted || task.maxTokens >= NO_BUDGET ? 0 : task.maxTokens;
  let used = 0;
  const segments = receipt.sections.map((section) => {
    used += section.tokens;
    return { ...section, ...sectionOf(section.name), start: used - section.tokens };
  });
  const percent = (count: number) => `${(100 * count) / Math.max(budget, used, 1)}%`;
  return (
    <section className="card budget" aria-label="Budget">
      <p className="figure">
        {number(tokens)} <small>{budget ? `of ${number(budget)} tokens` : 'tokens, as sent'}</small>
        <small className="tokenizer">
          {receipt.tokenizer}
          {receipt.estimated && ', estimated'}
        </small>
      </p>
      <svg className="stacked" aria-hidden="true">
        {segments.map(({ name, colour, start, tokens }) => (
          <rect key={name} className={colour} x={percent(start)} width={percent(tokens)} y="-10%" height="120%" />
        ))}
      </svg>
      <ul className="legend">
        {segments.map(({ name, title, colour, tokens }) => (
          <li key={name} className={colour}>
            <i className="swatch" /> {title} <b>{number(tokens)}</b>
          </li>
        ))}
        {budget > tokens && (
          <li>
            <i className="swatch" /> Unused <b>{number(budget - tokens)}</b>
          </li>
        )}
      </ul>
    </section>
  );
}
