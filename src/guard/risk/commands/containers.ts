import type { Call } from '../call.ts';
import { placeOf } from '../places.ts';
import { UNKNOWN } from '../values.ts';
import {
  CHANGES,
  CHANGES_REMOTE,
  DELETES,
  DEPLOYS,
  DESTROYS,
  DESTROYS_REMOTE,
  FETCHES,
  PUBLISHES,
  QUERIES,
  READS,
  RUNS,
  SHOWS_SECRETS,
  STOPS,
  verdict,
} from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Rule, Table } from './rule.ts';

const RUNS_CONTAINER = verdict(5, 'runs code in a container', 'runs-code');
const REACHES_HOST = verdict(8, 'gives a container power over this machine', 'privileged');
const DELETES_VOLUMES = { ...DESTROYS, score: 7, does: 'deletes volumes and the data in them' };

function noteMounts(call: Call, args: Arguments): void {
  if (args.values('--pid --ipc --userns').includes('host')) call.note(REACHES_HOST);
  for (const mount of args.values('-v --volume --mount')) {
    const source = /(?:source|src)=([^,]*)/.exec(mount)?.[1] ?? mount.split(':')[0] ?? '';
    const place = placeOf(call.resolve(source), call.scope.assessment.surroundings);
    if (place === 'vital' || source.endsWith('docker.sock')) call.note(REACHES_HOST);
    else call.touch(/[:,](ro|readonly)$/.test(mount) ? 'read-tree' : 'write', source);
  }
}

const inContainer: Rule = {
  is: RUNS_CONTAINER,
  valued: `
    -e -v -p -w -u -l -m -h --env --volume --mount --publish --workdir --user --name --network --net --entrypoint --pid
    --ipc --userns --platform --restart --label --memory --cpus --gpus --cap-add --device --security-opt --add-host
  `,
  options: { '--privileged --cap-add --device --security-opt': REACHES_HOST, '--env-file': 'read' },
  operands: ['text', 'command'],
  also(call, args) {
    noteMounts(call, args);
    call.moveTo(UNKNOWN);
  },
};

const pruning: Rule = { is: DELETES, options: { '-a --all': { ...DELETES, score: 7 }, '--volumes': DESTROYS } };

const DOCKER_SUBCOMMANDS: Table = {
  'ps ls list images logs inspect version info stats top port history diff events df search config show': QUERIES,
  'run create exec': inContainer,
  'build up start': RUNS_CONTAINER,
  pull: FETCHES,
  tag: CHANGES,
  'stop kill restart pause unpause': STOPS,
  down: { is: STOPS, options: { '-v --volumes': DELETES_VOLUMES, '--rmi': DELETES } },
  'rm rmi remove': DELETES,
  prune: pruning,
  push: { ...PUBLISHES, score: 7 },
  'login logout': SHOWS_SECRETS,
  cp: { is: RUNS_CONTAINER, operands: ['read-tree', 'write'] },
};

const compose: Rule = {
  valued: '-f -p --file --project-name --profile --env-file',
  subcommands: {
    ...DOCKER_SUBCOMMANDS,
    config: verdict(2, 'shows settings with their variables filled in', 'secrets'),
  },
};

function noteSecrets(call: Call, { operands }: Arguments): void {
  if (operands.some((word) => /(^|,)secrets?($|[/,])/.test(word))) call.note(SHOWS_SECRETS);
}

const changesCluster = (is = DEPLOYS): Rule => ({ is, modes: { '--dry-run': QUERIES } });

export const CONTAINERS: Table = {
  'docker podman nerdctl': {
    bare: READS,
    valued: '-H --host --context',
    modes: { '-v': { bare: READS } },
    subcommands: {
      ...DOCKER_SUBCOMMANDS,
      'container image network system builder buildx context manifest': { subcommands: DOCKER_SUBCOMMANDS },
      volume: { subcommands: { 'ls inspect': QUERIES, create: CHANGES, 'rm remove prune': DELETES_VOLUMES } },
      'service stack swarm node secret config': {
        is: DEPLOYS,
        subcommands: { 'ls ps inspect logs': QUERIES, 'rm leave': DESTROYS_REMOTE },
      },
      compose,
    },
  },
  'docker-compose podman-compose': compose,
  'kubectl oc k': {
    is: DEPLOYS,
    bare: READS,
    shared: '-n -l -o -c --namespace --context --cluster --kubeconfig --selector --output --container',
    subcommands: {
      get: { is: QUERIES, operands: ['text'], also: noteSecrets },
      'describe logs top explain version cluster-info api-resources api-versions events diff wait kustomize': QUERIES,
      auth: { is: DEPLOYS, subcommands: { 'can-i whoami': QUERIES } },
      config: {
        is: CHANGES_REMOTE,
        subcommands: {
          'current-context get-contexts get-clusters': READS,
          view: { is: QUERIES, options: { '--raw --flatten': SHOWS_SECRETS } },
          'use-context set-context': verdict(4, 'changes which cluster later commands reach', 'outside-project'),
        },
      },
      rollout: { is: DEPLOYS, subcommands: { 'status history': QUERIES } },
      'apply create patch replace scale set': changesCluster(),
      'delete drain': changesCluster(DESTROYS_REMOTE),
      exec: { is: CHANGES_REMOTE, operands: ['text', 'command'], also: (call) => call.moveTo(UNKNOWN) },
      'port-forward proxy': { ...FETCHES, score: 5 },
    },
  },
  helm: {
    is: DEPLOYS,
    shared: '-n --namespace --kube-context',
    subcommands: {
      'list ls status history show search lint version env': QUERIES,
      template: { is: QUERIES, options: { '--post-renderer': 'script', '--output-dir': 'write' } },
      get: { ...SHOWS_SECRETS, score: 4 },
      'repo dependency dep pull': { is: FETCHES, subcommands: { list: READS } },
      'install upgrade': changesCluster(),
      'uninstall delete del': changesCluster(DESTROYS_REMOTE),
    },
  },
  'minikube kind k3d vagrant colima': {
    is: RUNS,
    subcommands: { 'status version get list ip': QUERIES, 'delete destroy': { ...DELETES, score: 7 } },
  },
};
