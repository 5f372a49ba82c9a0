import {
  type Config,
  callerFactory,
  type Folders,
  findPeer,
  loadConfig,
  type Peer,
  resolveFolders,
} from '../base/index.ts';
import { DOCUMENT_PASSAGES } from '../documents/index.ts';
import type { Ledger } from '../ledger/index.ts';
import { LIVE_ITEMS } from '../memory/index.ts';
import { localModelsOf, needsDownload, semanticModels } from '../models/index.ts';
import { openLedger } from '../open-ledger.ts';
import { embedMissing, type SemanticModels } from '../search/index.ts';
import { SPOKEN_MESSAGES } from '../sessions/index.ts';
import { editConfig, type Setting } from './edit-config.ts';
import { installPeers } from './install-peers.ts';

interface Place {
  home: string | undefined;
  database: string | undefined;
  keys?: string | undefined;
  profile: string;
}

interface Switching {
  embedder?: string | undefined;
  reranker?: string | false | undefined;
  /** The versions that this Docket works with. */
  peers: Record<Peer, string>;
  onStep(step: string): void;
}

const TRIAL = 'A trial.';

/** Installs, downloads and tries all that is needed, and only then changes config.yaml. */
export async function turnSemanticOn(place: Place, { embedder, reranker, peers, onStep }: Switching) {
  const folders = resolveFolders(place.home);
  const config = await loadConfig(folders.config, { retrieval: { semantic: true, embedder, reranker } });
  const runsLocally = Object.values(localModelsOf(config.retrieval)).some(Boolean);
  const needed: Peer[] = [
    ...(runsLocally ? (['onnxruntime-node'] as const) : []),
    ...(place.database === undefined ? (['sqlite-vec'] as const) : []),
  ];
  if (needed.some((name) => !findPeer(name, folders))) {
    onStep(`Installing ${needed.join(' and ')}`);
    installPeers(folders, Object.fromEntries(needed.map((name) => [name, peers[name]])));
  }
  for (const name of toDownload(config, folders)) onStep(`Downloading ${name}`);

  const embedded = await tryModels(place, config, async (ledger, { embedder }, dimensions) => {
    // Whether a stored text may leave depends on the task, so a remote endpoint gets texts only for one.
    if (embedder.remote) return 0;
    onStep('Embedding what is stored');
    let count = 0;
    for (const corpus of [LIVE_ITEMS, SPOKEN_MESSAGES, DOCUMENT_PASSAGES])
      count += await embedMissing(
        ledger,
        { embedder, dimensions },
        { profile: place.profile, corpus, scopes: undefined },
      );
    return count;
  });
  const settings = Object.entries({ semantic: true, embedder, reranker }).flatMap(([key, value]): Setting[] =>
    value === undefined ? [] : [['retrieval', key, value]],
  );
  return { path: await editConfig(folders.config, settings), ...namesOf(config), embedded };
}

export const turnSemanticOff = (home: string | undefined): Promise<string> =>
  editConfig(resolveFolders(home).config, [['retrieval', 'semantic', false]]);

/** For `docket doctor`. It installs and downloads nothing, and a model sees only a fixed sentence. */
export async function examineSemantic(place: Place, config: Config) {
  const absent = toDownload(config, resolveFolders(place.home));
  if (absent.length > 0) {
    const detail = `not downloaded: ${absent.join(', ')}`;
    return { status: 'failed' as const, detail, hint: 'Run `docket semantic on`.' };
  }
  const { embedder, reranker } = namesOf(config);
  return tryModels(
    place,
    config,
    async (_ledger, _models, dimensions) => `${embedder} (${dimensions} dimensions), ${reranker ?? 'no reranker'}`,
  );
}

function namesOf({ retrieval }: Config) {
  const { embedder, reranker = null } = localModelsOf(retrieval);
  return { embedder: embedder ?? `${retrieval.endpoint?.model} at ${retrieval.endpoint?.baseUrl}`, reranker };
}

const toDownload = ({ retrieval }: Config, folders: Folders): string[] =>
  Object.values(localModelsOf(retrieval)).flatMap((name) =>
    name && needsDownload(name, { folders, retrieval }) ? name : [],
  );

async function tryModels<Result>(
  { home, database, keys: givenKeys, profile }: Place,
  config: Config,
  then: (ledger: Ledger, models: SemanticModels, dimensions: number) => Promise<Result>,
): Promise<Result> {
  const folders = resolveFolders(home);
  const caller = callerFactory({ profile, role: 'owner', surface: 'cli' })();
  const ledger = await openLedger({ config, folders }, { database, keys: givenKeys });
  const semantic = semanticModels(ledger, config, folders);
  try {
    const { redact } = await ledger.kitOf(caller.profile);
    // The trial holds nothing of the user's, so it may go anywhere.
    const models = await semantic.modelsFor({ caller, privacy: 'remote_allowed', taskType: 'general', redact });
    const [vector] = await models.embedder.embed([TRIAL], 'query');
    await models.rerank?.(TRIAL, [TRIAL]);
    return await then(ledger, models, vector?.length ?? 0);
  } finally {
    await ledger.store.close();
    await semantic.close();
  }
}
