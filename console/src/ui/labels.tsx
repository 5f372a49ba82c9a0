import { type ReactNode, useSyncExternalStore } from 'react';
import { Link } from 'react-router';
import { route } from '../api/request.ts';
import type { Trust } from '../api/types.ts';
import { fromNow, fullTime, inWords, shortId } from './format.ts';

type Tone = 'plain' | 'good' | 'warning' | 'danger' | 'info';

export const Badge = ({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) => (
  <span className={`badge ${tone}`}>{children}</span>
);

const STATUSES_BY_TONE: [Tone, string[]][] = [
  ['good', ['committed', 'approved', 'answered', 'done', 'ran', 'allowed', 'used', 'insert', 'added', 'active']],
  [
    'warning',
    [
      'quarantined',
      'pending',
      'waiting',
      'confirm',
      'confirm_sensitive',
      'remote_allowed',
      'changed',
      'rolled_back',
      'wrong_passphrase',
      'low_confidence',
    ],
  ],
  [
    'danger',
    [
      'rejected',
      'denied',
      'failed',
      'refused',
      'verify',
      'block',
      'refusal',
      'delete',
      'removed',
      'interrupted',
      'revoked',
    ],
  ],
  ['info', ['running', 'sent', 'planned', 'replace']],
];

/** Shows an API status as a badge, coloured by its meaning. */
export const Status = ({ is }: { is: string }) => (
  <Badge tone={STATUSES_BY_TONE.find(([, words]) => words.includes(is))?.[0]}>{inWords(is)}</Badge>
);

const TRUST_TONES: Record<Trust, Tone> = { owner: 'info', agent: 'plain', external: 'warning' };

export const TrustBadge = ({ trust }: { trust: Trust }) => <Badge tone={TRUST_TONES[trust]}>{trust} trust</Badge>;

const TICK_MS = 30_000;

function onTick(notify: () => void) {
  const timer = setInterval(notify, TICK_MS);
  return () => clearInterval(timer);
}

export function Time({ at }: { at: string }) {
  const text = useSyncExternalStore(onTick, () => fromNow(at, Date.now()));
  return (
    <time dateTime={at} title={fullTime(at)}>
      {text}
    </time>
  );
}

const BASE_PATHS = {
  packet: '/packets',
  commit: '/memory/commits',
  item: '/memory/items',
  session: '/sessions',
  document: '/documents',
  run: '/activity/runs',
  approval: '/review/approvals',
};

export const pathTo = (kind: keyof typeof BASE_PATHS, id: string): string => BASE_PATHS[kind] + route`/${id}`;

export const IdLink = ({ kind, id }: { kind: keyof typeof BASE_PATHS; id: string }) => (
  <Link className="id" to={pathTo(kind, id)} aria-label={`${kind} ${shortId(id)}`}>
    {shortId(id)}
  </Link>
);

/** Returns the console path for a message id, which has the form SESSION:NUMBER. */
export function pathToMessage(id: string): string {
  const [session = '', seq = '1'] = id.split(':');
  return pathTo('session', session) + route`?from=${seq}`;
}
