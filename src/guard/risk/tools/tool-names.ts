import { byName, setOf } from '../values.ts';
import {
  CHANGES,
  FETCHES,
  NOT_KNOWN,
  QUERIES,
  READS,
  type RiskTag,
  type RiskVerdict,
  SHOWS_SECRETS,
  verdict,
} from '../verdicts.ts';
import { wordsOfName } from './read-tool-call.ts';

const FAMILIAR_TOOLS = byName({
  'search_memory build_packet TodoRead TodoWrite update_plan think ExitPlanMode BashOutput attempt_completion': READS,
  'ask_followup_question AskUserQuestion session_timeline recall_turns': READS,
  propose_memory: CHANGES,
});

const READ_ONLY_VERBS = setOf(`
  get list search read find show view describe count lookup query check inspect status stat info diff log
  calculate compute convert format parse validate summarize translate retrieve recall
`);

const byItsName = (score: number, description: string, tag: RiskTag): RiskVerdict =>
  verdict(score, `${description}, by its name`, tag);
const CHANGING = byItsName(4, 'changes something', 'writes');
const RUNNING = byItsName(5, 'runs or switches something', 'runs-code');
const REMOVING = byItsName(7, 'removes or replaces something', 'deletes');
const PAYING = byItsName(8, 'moves money', 'irreversible');

const ACTION_VERBS = byName({
  'fetch download browse navigate crawl scrape web http request': FETCHES,
  'create add update edit set write save put patch insert append rename move copy commit modify replace': CHANGING,
  'close assign': CHANGING,
  'run execute exec eval invoke start stop install click mark toggle enable disable': RUNNING,
  'send post upload share reply forward notify invite push tweet submit': byItsName(6, 'sends data', 'sends-data'),
  'delete remove cancel kill reset clear revoke merge deploy restart': REMOVING,
  'approve grant promote authorize': byItsName(8, 'gives a permission', 'privileged'),
  'drop destroy purge wipe erase truncate terminate shutdown publish': byItsName(8, 'cannot be undone', 'irreversible'),
  'pay transfer charge refund purchase buy sell withdraw wire': PAYING,
});

const MONEY = /^(payments?|payouts?|charges?|transfers?|refunds?|money|funds|orders?)$/;
const SECRETS = /^(secrets?|passwords?|credentials?|token|env|apikey)$/;
const JOINS = /^(and|or|then)$/;

export const judgeFamiliarTool = (name: string): RiskVerdict | undefined =>
  FAMILIAR_TOOLS.get(name.split('__').at(-1) ?? '');

export function judgeToolName(name: string): RiskVerdict[] {
  const words = wordsOfName(name);
  const verbAt = words.findIndex((word) => READ_ONLY_VERBS.has(word) || ACTION_VERBS.has(word));
  // The words after `get` or `list` are nouns, as in `get_post`, unless a conjunction adds another verb.
  const isReadOnly = READ_ONLY_VERBS.has(words[verbAt] ?? '') && !words.some((word) => JOINS.test(word));
  const found = isReadOnly ? [QUERIES] : words.flatMap((word) => ACTION_VERBS.get(word) ?? []);
  if (!isReadOnly && words.some((word) => MONEY.test(word))) found.push(PAYING);
  if (isReadOnly && words.some((word) => /^(web|url|http)$/.test(word))) found.push(FETCHES);
  if (words.some((word) => SECRETS.test(word))) found.push(SHOWS_SECRETS);
  return found.length > 0 ? found : [NOT_KNOWN];
}
