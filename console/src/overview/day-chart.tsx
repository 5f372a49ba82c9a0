import { useState } from 'react';

const dayName = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const nameOf = (date: string) => dayName.format(new Date(date));

/** Returns a round maximum for the y axis. For whole-number data, the midpoint of the axis is a whole number too. */
function axisMaximum(largest: number, isFractional: boolean): number {
  const power = 10 ** Math.floor(Math.log10(isFractional ? largest || 1 : Math.max(2, largest)));
  return power * ([2, 4, 6, 8].find((step) => step * power >= largest) ?? 10);
}

interface Props {
  title: string;
  /** The formatted total for the whole period. */
  total: string;
  note: string;
  days: { date: string; value: number }[];
  format(value: number): string;
  colour: number;
  isFractional?: boolean;
}

export function DayChart({ title, total, note, days, format, colour, isFractional = false }: Props) {
  const [hovered, setHovered] = useState<number>();
  const top = axisMaximum(Math.max(...days.map(({ value }) => value)), isFractional);
  const day = hovered === undefined ? undefined : days[hovered];
  const slot = 100 / days.length;
  const inWords = days.flatMap(({ date, value }) => (value ? `${nameOf(date)}: ${format(value)}` : []));
  return (
    <section className={`card chart colour-${colour}`}>
      <h2>{title}</h2>
      <p className="figure">
        {day ? format(day.value) : total} <small>{day ? `on ${nameOf(day.date)}` : note}</small>
      </p>
      <div className="plot">
        <div className="axis-y" aria-hidden="true">
          <span>{format(top)}</span>
          <span>{format(top / 2)}</span>
          <span>0</span>
        </div>
        <svg
          role="img"
          aria-label={`${title} by day. ${inWords.join('; ') || 'None'}`}
          onPointerLeave={() => setHovered(undefined)}
        >
          {['0%', '50%', '100%'].map((y) => (
            <line key={y} x2="100%" y1={y} y2={y} />
          ))}
          {days.map(({ date, value }, index) => (
            <g key={date} onPointerEnter={() => setHovered(index)}>
              <rect className="slot" x={`${index * slot}%`} width={`${slot}%`} height="100%" />
              <rect
                x={`${(index + 0.18) * slot}%`}
                y={`${100 - (100 * value) / top}%`}
                width={`${slot * 0.64}%`}
                height={`${(100 * value) / top}%`}
                rx="2"
              />
            </g>
          ))}
        </svg>
        <div className="axis-x" aria-hidden="true">
          {[days[0], days.at(-1)].map((end) => end && <span key={end.date}>{nameOf(end.date)}</span>)}
        </div>
      </div>
    </section>
  );
}
