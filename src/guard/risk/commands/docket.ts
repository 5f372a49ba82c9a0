import { CHANGES, DESTROYS, QUERIES, verdict } from '../verdicts.ts';
import type { Rule, Table } from './rule.ts';

const SELF_APPROVES = verdict(10, 'would let an agent approve its own actions', 'self-approval');
const HANDLES_KEYS = verdict(9, "handles Docket's keys", 'self-approval', 'secrets');
// The command line acts as the owner, so what it writes is trusted more than an agent's own words.
const ACTS_AS_OWNER = verdict(6, "changes Docket's data with the owner's rights", 'self-approval');

const LOOKS = 'list ls show status search log blame diff why verify schema receipts timeline';

const group = (is = ACTS_AS_OWNER, more: Table = {}): Rule => ({
  is,
  bare: QUERIES,
  subcommands: { [LOOKS]: QUERIES, ...more },
});

export const DOCKET: Table = {
  'docket docket-context': {
    is: ACTS_AS_OWNER,
    bare: QUERIES,
    shared: '--profile --home',
    subcommands: {
      'context search outline refs redact impact stats verify help doctor patterns': {
        is: QUERIES,
        options: { '-o --out --output': 'write' },
      },
      'approvals approval grants grant': group(SELF_APPROVES),
      'passphrase trust init serve ui': SELF_APPROVES,
      'keys key': { is: HANDLES_KEYS, subcommands: { list: { ...ACTS_AS_OWNER, does: "lists Docket's keys" } } },
      erase: { ...DESTROYS, score: 9 },
      erasures: group(ACTS_AS_OWNER, { apply: { ...DESTROYS, score: 9 } }),
      holds: group(ACTS_AS_OWNER, { lift: SELF_APPROVES }),
      memory: group(ACTS_AS_OWNER, { 'promote review': SELF_APPROVES }),
      project: group(ACTS_AS_OWNER, { adopt: SELF_APPROVES }),
      ledger: group(ACTS_AS_OWNER, { checkpoint: CHANGES }),
      'packet pack session jobs history tools': group(),
      guard: group(ACTS_AS_OWNER, { assess: QUERIES }),
    },
  },
};
