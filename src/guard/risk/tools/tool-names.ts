import { byName } from '../values.ts';
import { CHANGES, FETCHES, NOT_KNOWN, QUERIES, READS, SHOWS_SECRETS, type Verdict, verdict } from '../verdicts.ts';
import { wordsOfName } from './read-tool-call.ts';

const FAMILIAR_TOOLS = byName({
  'search_memory build_packet TodoRead TodoWrite update_plan think ExitPlanMode BashOutput attempt_completion': READS,
  'ask_followup_question AskUserQuestion session_timeline recall_turns': READS,
  propose_memory: CHANGES,
});

const LOOKING = byName({
  'get list search read find show view describe count lookup query check inspect status stat info diff log': QUERIES,
  'calculate compute convert format parse validate summarize translate retrieve recall': QUERIES,
});

const ACTING = byName({
  'fetch download browse navigate crawl scrape web http request': FETCHES,
  'create add update edit set write save put patch insert append rename move copy commit modify replace close assign':
    verdict(4, 'changes something, by its name', 'writes'),
  'run execute exec eval invoke start stop install click mark toggle enable disable': verdict(
    5,
    'runs or switches something, by its name',
    'runs-code',
  ),
  'send post upload share reply forward notify invite push tweet submit': verdict(
    6,
    'sends something away, by its name',
    'sends-data',
  ),
  'delete remove cancel kill reset clear revoke merge deploy restart': verdict(
    7,
    'removes or replaces something, by its name',
    'deletes',
  ),
  'approve grant promote authorize': verdict(8, 'gives a permission, by its name', 'privileged'),
  'drop destroy purge wipe erase truncate terminate shutdown publish': verdict(
    8,
    'cannot be undone, by its name',
    'irreversible',
  ),
  'pay transfer charge refund purchase buy sell withdraw wire': verdict(8, 'moves money, by its name', 'irreversible'),
});

const MONEY = /^(payments?|payouts?|charges?|transfers?|refunds?|money|funds|orders?)$/;
const SECRETS = /^(secrets?|passwords?|credentials?|token|env|apikey)$/;
const JOINS = /^(and|or|then)$/;

export const judgeFamiliarTool = (name: string): Verdict | undefined =>
  FAMILIAR_TOOLS.get(name.split('__').at(-1) ?? '');

export function judgeToolName(name: string): Verdict[] {
  const words = wordsOfName(name);
  const verbAt = words.findIndex((word) => LOOKING.has(word) || ACTING.has(word));
  // After `get` or `list` come nouns, as in `get_post`, unless another verb is joined on.
  const onlyLooks = LOOKING.has(words[verbAt] ?? '') && !words.some((word) => JOINS.test(word));
  const found = onlyLooks ? [QUERIES] : words.flatMap((word) => ACTING.get(word) ?? []);
  if (!onlyLooks && words.some((word) => MONEY.test(word)))
    found.push(verdict(8, 'moves money, by its name', 'irreversible'));
  if (onlyLooks && words.some((word) => /^(web|url|http)$/.test(word))) found.push(FETCHES);
  if (words.some((word) => SECRETS.test(word))) found.push(SHOWS_SECRETS);
  return found.length > 0 ? found : [NOT_KNOWN];
}
