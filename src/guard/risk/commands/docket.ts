import * as V from '../verdicts.ts';
import { type CommandRule, type CommandTable, program } from './rule.ts';

const SELF_APPROVES = V.verdict(10, 'would let an agent approve its own actions', 'self-approval');
const HANDLES_KEYS = V.verdict(9, "handles Docket's keys", 'self-approval', 'secrets');
// The verdict for changing Docket's data from the command line. That acts as the owner, so what it writes would be
// trusted more than an agent's own writes.
const ACTS_AS_OWNER = V.verdict(6, "changes Docket's data with the owner's rights", 'self-approval');

const looksUp: CommandRule = { verdict: V.QUERIES, options: { '-o --out --output': 'write' } };
const dataCommands = (verdict = ACTS_AS_OWNER, more: CommandTable = {}): CommandRule =>
  program(verdict, '--profile --home', { 'blame verify schema receipts timeline': V.QUERIES, ...more });

export const DOCKET: CommandTable = {
  'docket docket-context': program(ACTS_AS_OWNER, '--profile --home', {
    'context search outline refs redact impact stats verify patterns': looksUp,
    'approvals approval grants grant': dataCommands(SELF_APPROVES),
    'passphrase trust init serve ui': SELF_APPROVES,
    'keys key': {
      verdict: HANDLES_KEYS,
      subcommands: { list: { ...ACTS_AS_OWNER, description: "lists Docket's keys" } },
    },
    erase: { ...V.DESTROYS, score: 9 },
    erasures: dataCommands(ACTS_AS_OWNER, { apply: { ...V.DESTROYS, score: 9 } }),
    holds: dataCommands(ACTS_AS_OWNER, { lift: SELF_APPROVES }),
    store: dataCommands(ACTS_AS_OWNER, { 'rotate-keys': HANDLES_KEYS }),
    memory: dataCommands(ACTS_AS_OWNER, { 'promote review': SELF_APPROVES }),
    project: dataCommands(ACTS_AS_OWNER, { adopt: SELF_APPROVES }),
    ledger: dataCommands(ACTS_AS_OWNER, { checkpoint: V.CHANGES }),
    'packet pack session jobs history tools': dataCommands(),
    guard: dataCommands(ACTS_AS_OWNER, { assess: V.QUERIES }),
  }),
};
