import { UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import { type Arguments, type CommandRule, type CommandTable, group, program, type RatedCall } from './rule.ts';

const RUNS_CONTAINER = V.verdict(5, 'runs code in a container', 'runs-code');
const REACHES_HOST = V.verdict(8, 'gives a container power over this machine', 'privileged');
const DELETES_VOLUMES = { ...V.DESTROYS, score: 7, description: 'deletes volumes and the data in them' };

function enterContainer(call: RatedCall, args: Arguments): void {
  if (args.values('--pid --ipc --userns').includes('host')) call.note(REACHES_HOST);
  for (const mount of args.values('-v --volume --mount')) {
    const source = /(?:source|src)=([^,]*)/.exec(mount)?.[1] ?? mount.split(':')[0] ?? '';
    if (call.locationOf(source) === 'vital' || source.endsWith('docker.sock')) call.note(REACHES_HOST);
    else call.touch(/[:,](ro|readonly)$/.test(mount) ? 'read-tree' : 'write', source);
  }
  call.moveTo(UNKNOWN);
}

const inContainer: CommandRule = {
  verdict: RUNS_CONTAINER,
  valueOptions: `
    -e -v -p -w -u -l -m -h --env --volume --mount --publish --workdir --user --name --network --net --entrypoint --pid
    --ipc --userns --platform --restart --label --memory --cpus --gpus --cap-add --device --security-opt --add-host
  `,
  options: { '--privileged --cap-add --device --security-opt': REACHES_HOST, '--env-file': 'read' },
  operands: ['text', 'command'],
  also: enterContainer,
};

const pruning: CommandRule = {
  verdict: V.DELETES,
  options: { '-a --all': { ...V.DELETES, score: 7 }, '--volumes': V.DESTROYS },
};

const DOCKER_SUBCOMMANDS: CommandTable = {
  'ps images stats top port history events df config': V.QUERIES,
  'run create exec': inContainer,
  'build up start': RUNS_CONTAINER,
  pull: V.FETCHES,
  tag: V.CHANGES,
  'stop kill restart pause unpause': V.STOPS,
  down: { verdict: V.STOPS, options: { '-v --volumes': DELETES_VOLUMES, '--rmi': V.DELETES } },
  'rm rmi remove': V.DELETES,
  prune: pruning,
  push: { ...V.PUBLISHES, score: 7 },
  'login logout': V.SHOWS_SECRETS,
  cp: { verdict: RUNS_CONTAINER, operands: ['read-tree', 'write'] },
};

const compose: CommandRule = {
  valueOptions: '-f -p --file --project-name --profile --env-file',
  subcommands: { ...DOCKER_SUBCOMMANDS, config: V.verdict(2, 'shows settings with variables filled in', 'secrets') },
};

const changesCluster = (verdict = V.DEPLOYS): CommandRule => ({ verdict, modes: { '--dry-run': V.QUERIES } });

const KUBECTL_OPTIONS = '-n -l -o -c --namespace --context --cluster --kubeconfig --selector --output --container';

export const CONTAINERS: CommandTable = {
  'docker podman nerdctl': program(undefined, '--host --context -H', {
    ...DOCKER_SUBCOMMANDS,
    'container image network system builder buildx context manifest': { subcommands: DOCKER_SUBCOMMANDS },
    volume: { subcommands: { create: V.CHANGES, 'rm remove prune': DELETES_VOLUMES } },
    'service stack swarm node secret config': group(V.DEPLOYS, { ps: V.QUERIES, 'rm leave': V.DESTROYS_REMOTE }),
    compose,
  }),
  'docker-compose podman-compose': compose,
  'kubectl oc k': program({ ...V.MAY_CHANGE_REMOTE, score: 7 }, KUBECTL_OPTIONS, {
    get: { verdict: V.QUERIES, operands: ['text'], ifWord: [/(^|,)secrets?($|[/,])/, V.SHOWS_SECRETS] },
    'describe top cluster-info api-resources api-versions events wait kustomize options': V.QUERIES,
    auth: group(V.DEPLOYS, { 'can-i': V.QUERIES }),
    config: group(V.CHANGES_REMOTE, {
      'current-context get-contexts get-clusters get-users': V.READS,
      view: { verdict: V.QUERIES, options: { '--raw --flatten': V.SHOWS_SECRETS } },
      'use-context set-context': V.verdict(4, 'changes which cluster later commands reach', 'outside-project'),
    }),
    rollout: group(V.DEPLOYS, { history: V.QUERIES }),
    'apply create patch replace scale set run expose edit autoscale cordon uncordon taint debug': changesCluster(),
    'label annotate': { verdict: V.DEPLOYS, modes: { '--dry-run --list': V.QUERIES } },
    'delete drain': changesCluster(V.DESTROYS_REMOTE),
    exec: { verdict: V.CHANGES_REMOTE, operands: ['text', 'command'], also: (call) => call.moveTo(UNKNOWN) },
    'port-forward proxy': { ...V.FETCHES, score: 5 },
  }),
  helm: program(V.DEPLOYS, '-n --namespace --kube-context', {
    'history lint env': V.QUERIES,
    template: { verdict: V.QUERIES, options: { '--post-renderer': 'script', '--output-dir': 'write' } },
    get: { ...V.SHOWS_SECRETS, score: 4 },
    'repo dependency dep pull': group(V.FETCHES, {}),
    'install upgrade': changesCluster(),
    'uninstall delete del': changesCluster(V.DESTROYS_REMOTE),
  }),
  'minikube kind k3d vagrant colima': group(V.RUNS, { ip: V.QUERIES, 'delete destroy': { ...V.DELETES, score: 7 } }),
};
