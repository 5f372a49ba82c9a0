import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'react-router';
import { annotate, annotateChildren } from './annotate.tsx';
import { number } from './format.ts';

interface HeaderProps {
  title: string;
  /** The breadcrumb: the parent list's path and label, followed by this view's short name. */
  breadcrumb?: [path: string, list: string, name: string];
  actions?: ReactNode;
  children?: ReactNode;
}

export function Header({ title, breadcrumb, actions, children }: HeaderProps) {
  const name = breadcrumb?.[2] ?? title;
  // The tab's title uses only the short name, so that no stored text gets into the browser's history.
  useEffect(() => {
    document.title = `${name} · Docket`;
  }, [name]);
  return (
    <div className="header">
      <div className="grow">
        {breadcrumb && (
          <nav className="breadcrumb" aria-label="Breadcrumb">
            <Link to={breadcrumb[0]}>{breadcrumb[1]}</Link>
            <span>{breadcrumb[2]}</span>
          </nav>
        )}
        <h1>{annotate(title)}</h1>
        {children && <div className="meta lead">{annotateChildren(children)}</div>}
      </div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  );
}

interface Tab {
  to: string;
  label: string;
  count?: number;
  /** Marks the tab as selected. By default, a tab is selected if `to` is the current path. */
  isCurrent?: boolean;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const { pathname } = useLocation();
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ to, label, count, isCurrent = to === pathname }) => (
        <Link key={label} to={to} aria-current={isCurrent ? 'page' : undefined}>
          {label}
          {count !== undefined && <span className="count">{number(count)}</span>}
        </Link>
      ))}
    </nav>
  );
}

export const Card = ({ title, aside, children }: { title: ReactNode; aside?: ReactNode; children: ReactNode }) => (
  <section className="card">
    <div className="card-head">
      <h2>{annotateChildren(title)}</h2>
      {aside && <div className="meta">{aside}</div>}
    </div>
    {children}
  </section>
);

/** Shows a list of names and values, and omits the names that have no value. */
export const DetailList = ({ of }: { of: Record<string, ReactNode> }) => (
  <dl className="facts">
    {Object.entries(of)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{annotateChildren(value)}</dd>
        </div>
      ))}
  </dl>
);

interface RowProps {
  title: ReactNode;
  to?: string;
  before?: ReactNode;
  after?: ReactNode;
  children?: ReactNode;
}

export const Row = ({ title, to, before, after, children }: RowProps) => (
  <li className="row">
    {before}
    <div className="row-main">
      {to ? (
        <Link className="row-title" to={to}>
          {annotateChildren(title)}
        </Link>
      ) : (
        <span className="row-title">{annotateChildren(title)}</span>
      )}
      {children && <div className="meta">{annotateChildren(children)}</div>}
    </div>
    {after && <div className="row-after">{after}</div>}
  </li>
);

export const Gauge = ({ value, of }: { value: number; of: number }) => (
  <svg className={value > of ? 'gauge over' : 'gauge'} aria-hidden="true">
    <rect width="100%" height="100%" rx="3" />
    <rect width={`${of > 0 ? Math.min(100, (100 * value) / of) : 0}%`} height="100%" rx="3" />
  </svg>
);
