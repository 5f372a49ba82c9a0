import type { Call } from '../call.ts';
import { byName, FETCHED } from '../values.ts';
import {
  CHANGES,
  CHANGES_REMOTE,
  DEPLOYS,
  DESTROYS_REMOTE,
  FETCHES,
  INSTALLS,
  PUBLISHES,
  QUERIES,
  READS,
  RUNS,
  SHOWS_SECRETS,
} from '../verdicts.ts';
import { applyRule } from './apply-rule.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';

const VERBS = byName({
  'list ls describe get show view status info logs log tail head version help whoami diff checks search': QUERIES,
  'lookup filter scan query wait watch preview validate history read cat du': QUERIES,
  'delete destroy terminate remove rm rb purge drop reset deregister wipe erase teardown down': DESTROYS_REMOTE,
  'deploy up apply update modify put set attach detach stop start restart reboot scale rollback run merge': DEPLOYS,
  'create add edit comment close reopen review invoke send upload cp mv sync rerun cancel fork': CHANGES_REMOTE,
  'clone checkout download pull': FETCHES,
  'dev build synth init': RUNS,
  publish: PUBLISHES,
});

const ABOUT_SECRETS = /secret|token|password|credential|keyvault|access-key|^keys$|decrypt|^(env|config:get|kv)$/;

/** These programs have thousands of subcommands, but name them alike. The first verb decides. */
function byVerb(call: Call, args: Arguments): void {
  const verbOf = (word: string) =>
    word
      .split(':')
      .at(-1)
      ?.replace(/^batch-/, '')
      .split('-')[0] ?? '';
  // `run` and `logs` are also names of services, as in `gcloud run services list`.
  const verbs = args.operands
    .slice(0, 5)
    .map(verbOf)
    .filter((verb) => VERBS.has(verb));
  const isService = verbs.length > 1 && /^(run|logs|deploy|search|build)$/.test(args.operands[0] ?? '');
  const found = VERBS.get(verbs[isService ? 1 : 0] ?? '') ?? CHANGES_REMOTE;
  call.subject = [call.subject, ...args.operands.slice(0, 2)].join(' ');
  call.note(found);
  if (found === QUERIES) call.intake.push(FETCHED);
  const namesOnly = verbs[0] === 'list';
  if (!namesOnly && args.words.some((word) => ABOUT_SECRETS.test(word))) call.note(SHOWS_SECRETS);
  if (verbs[0] === 'sync' && args.has('--delete')) call.note(DESTROYS_REMOTE);
  if (verbs.some((verb) => /^(cp|mv|sync|upload)$/.test(verb))) noteCopy(call, args.operands);
  else for (const word of args.operands) call.mention(word.replace(/^fileb?:\/\//, ''));
}

function noteCopy(call: Call, operands: string[]): void {
  const [source = '', target = ''] = operands.slice(-2);
  if (!source.includes(':')) call.send(call.read(source, 'read-tree'));
  else if (!target.includes(':')) call.write(target, FETCHED);
}

const cloud: Rule = {
  valued: '--profile --region --project --zone --output --query --format --endpoint-url -g -n -a -R --app --repo',
  operands: ['text'],
  also: (call, args) => (args.words.at(-1) === '--help' ? call.note(READS) : byVerb(call, args)),
};

const api: Rule = {
  is: QUERIES,
  valued: '-X --method -H -q --jq',
  options: { '-f -F --field --raw-field': CHANGES_REMOTE, '--input': 'upload' },
  also(call, args) {
    const [method = 'GET'] = args.values('-X --method');
    if (!/^get$/i.test(method)) call.note(/^delete$/i.test(method) ? DESTROYS_REMOTE : CHANGES_REMOTE);
    call.intake.push(FETCHED);
  },
};

export const CLOUD: Table = {
  'aws gcloud gsutil bq az doctl eksctl heroku fly flyctl vercel netlify wrangler firebase supabase railway': cloud,
  'pulumi cdk sam serverless sls argocd flux nomad consul vault rclone s3cmd stripe': cloud,
  'gh glab': {
    ...cloud,
    operands: ['rest'],
    also(call, { operands: [group = '', ...words], words: all }) {
      if (group === 'api') applyRule(call, api, words);
      else applyRule(call, cloud, all);
      if (group === 'release' && words[0] === 'create') call.note({ ...PUBLISHES, score: 7 });
      if (group === 'gist' && words[0] === 'create') for (const path of words.slice(1)) call.send(call.read(path));
      if (words.includes('--visibility')) call.note(PUBLISHES);
    },
  },
  'terraform tofu terragrunt': {
    is: DEPLOYS,
    bare: READS,
    valued: '-chdir',
    subcommands: {
      'version validate providers graph': QUERIES,
      'show output': { ...SHOWS_SECRETS, score: 4 },
      fmt: { is: CHANGES, modes: { '-check': READS } },
      'init get': INSTALLS,
      plan: RUNS,
      apply: { is: DEPLOYS, options: { '-destroy -auto-approve --auto-approve': DESTROYS_REMOTE } },
      destroy: DESTROYS_REMOTE,
      'run-all': { is: DEPLOYS, subcommands: { destroy: DESTROYS_REMOTE } },
      'state workspace': { is: DEPLOYS, subcommands: { 'list show': QUERIES, 'rm delete push': DESTROYS_REMOTE } },
    },
  },
  'ansible ansible-playbook': {
    is: DEPLOYS,
    options: { '-a --args': 'script' },
    modes: { '--check --syntax-check': RUNS },
  },
};
