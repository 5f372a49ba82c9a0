import { byName, FETCHED, setOf } from '../values.ts';
import { isReadOnlyVerb } from '../verbs.ts';
import * as V from '../verdicts.ts';
import { applyRule } from './apply-rule.ts';
import { isGroup } from './inquiries.ts';
import { type Arguments, type CommandRule, type CommandTable, group, program, type RatedCall } from './rule.ts';

const VERBS = byName({
  'tail head checks lookup filter scan query wait watch preview validate history read cat': V.QUERIES,
  'delete destroy terminate remove rm rb purge drop reset deregister wipe erase teardown down': V.DESTROYS_REMOTE,
  'deploy up apply update modify put set attach detach stop start restart reboot scale rollback run merge': V.DEPLOYS,
  'create add edit comment close reopen review invoke send upload cp mv sync rerun cancel fork': V.CHANGES_REMOTE,
  'clone checkout download pull browse': V.FETCHES,
  'dev build synth init': V.RUNS,
  publish: V.PUBLISHES,
});

const ABOUT_SECRETS = /secret|token|password|credential|keyvault|access-key|^keys$|decrypt|^(env|config:get|kv)$/;

/** Matches verbs that are also names of services or resources, as in `gcloud run services list`. */
const ALSO_NOUN =
  /^(run|logs?|deploy|search|build|versions?|check|status|info|view|dir|tree|scan|query|watch|preview)$/;
const GITHUB_TOPICS = setOf(`
  auth codespace gist issue label pr project release ruleset run secret ssh-key variable workflow
  help environment exit-codes formatting mintty reference
`);

const verbOf = (word: string): string => /(?:^|:)(?:batch-)?([^:-]*)[^:]*$/.exec(word)?.[1] ?? '';

const verdictOf = (word = ''): V.RiskVerdict | undefined =>
  VERBS.get(verbOf(word)) ?? (isReadOnlyVerb(word) || isReadOnlyVerb(verbOf(word)) ? V.QUERIES : undefined);

/**
 * Rates a cloud CLI by the first verb among its operands. These programs have thousands of subcommands, but name them
 * consistently.
 */
function byVerb(call: RatedCall, args: Arguments): void {
  const given = args.operands.slice(0, 5).filter(verdictOf);
  const verbs = given.map(verbOf);
  const mayBeNoun =
    ALSO_NOUN.test(verbs[0] ?? '') && (given[0] === args.operands[0] || verdictOf(given[0]) === V.QUERIES);
  const found = verdictOf(given[mayBeNoun && given.length > 1 ? 1 : 0]) ?? V.MAY_CHANGE_REMOTE;
  call.subject = [call.subject, ...args.operands.slice(0, 2)].join(' ');
  call.note(found);
  if (found === V.QUERIES) call.inputs.push(FETCHED);
  if (verbs[0] !== 'list' && args.words.some((word) => ABOUT_SECRETS.test(word))) call.note(V.SHOWS_SECRETS);
  if (verbs[0] === 'sync' && args.has('--delete')) call.note(V.DESTROYS_REMOTE);
  if (verbs.some((verb) => /^(cp|mv|sync|upload)$/.test(verb))) noteCopy(call, args.operands);
  else for (const word of args.operands) call.readIfForbidden(word.replace(/^fileb?:\/\//, ''));
}

function noteCopy(call: RatedCall, operands: string[]): void {
  const [source = '', target = ''] = operands.slice(-2);
  if (!source.includes(':')) call.send(call.read(source, 'read-tree'));
  else if (!target.includes(':')) call.write(target, FETCHED);
}

const cloud: CommandRule = {
  valueOptions: '--profile --region --project --zone --output --query --format --endpoint-url -g -n -a -R --app --repo',
  operands: (call, args) => (args.words.at(-1) === '--help' ? call.note(V.READS) : byVerb(call, args)),
};

const api: CommandRule = {
  verdict: V.QUERIES,
  valueOptions: '-X --method -H -q --jq',
  options: { '-f -F --field --raw-field': V.CHANGES_REMOTE, '--input': 'upload' },
  also(call, args) {
    const [method = 'GET'] = args.values('-X --method');
    if (!/^get$/i.test(method)) call.note(/^delete$/i.test(method) ? V.DESTROYS_REMOTE : V.CHANGES_REMOTE);
    call.inputs.push(FETCHED);
  },
};

export const CLOUD: CommandTable = {
  'aws gcloud gsutil bq az doctl eksctl heroku fly flyctl vercel netlify wrangler firebase supabase railway': cloud,
  'pulumi cdk sam serverless sls argocd flux nomad consul vault rclone s3cmd stripe': cloud,
  'gh glab': {
    valueOptions: cloud.valueOptions,
    rest(call, { operands: [topic = 'help', ...words], words: all }) {
      if (topic === 'api') applyRule(call, api, words);
      // A group or a topic without a verb only prints its help.
      else if (all.length < 2 && (isGroup(topic) || GITHUB_TOPICS.has(topic))) call.note(V.READS);
      else applyRule(call, cloud, all);
      if (topic === 'release' && words[0] === 'create') call.note({ ...V.PUBLISHES, score: 7 });
      if (topic === 'gist' && words[0] === 'create') for (const path of words.slice(1)) call.send(call.read(path));
      if (words.includes('--visibility')) call.note(V.PUBLISHES);
    },
  },
  'terraform tofu terragrunt': program(V.DEPLOYS, '-chdir', {
    'validate providers graph': V.QUERIES,
    'show output': { ...V.SHOWS_SECRETS, score: 4 },
    fmt: { verdict: V.CHANGES, modes: { '-check': V.READS } },
    'init get': V.INSTALLS,
    plan: V.RUNS,
    apply: { verdict: V.DEPLOYS, options: { '-destroy -auto-approve --auto-approve': V.DESTROYS_REMOTE } },
    destroy: V.DESTROYS_REMOTE,
    'run-all': group(V.DEPLOYS, { destroy: V.DESTROYS_REMOTE }),
    'state workspace': group(V.DEPLOYS, { 'rm delete push': V.DESTROYS_REMOTE }),
  }),
  'ansible ansible-playbook': {
    verdict: V.DEPLOYS,
    options: { '-a --args': 'script' },
    modes: { '--check --syntax-check': V.RUNS },
  },
};
