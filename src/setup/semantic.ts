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
import { LIVE_ITEM_CORPUS } from '../memory/index.ts';
import { localModelsOf, needsDownload, semanticModels } from '../models/index.ts';
import { openLedger } from '../open-ledger.ts';
import { embedMissing, type SemanticModels } from '../search/index.ts';
import { SPOKEN_MESSAGES } from '../sessions/index.ts';
import { type ConfigSetting, editConfig } from './edit-config.ts';
import { installPeers } from './install-peers.ts';

interface StoreLocation {
  home: string | undefined;
  database: string | undefined;
  keys?: string | undefined;
  profile: string;
}

interface SemanticOptions {
  embedder?: string | undefined;
  reranker?: string | false | undefined;
  /** The version ranges of the optional dependencies that this Docket supports. */
  peers: Record<Peer, string>;
  onStep(step: string): void;
}

const TEST_SENTENCE = 'A trial.';

/**
 * Turns semantic retrieval on. It installs, downloads and tests everything first, and only then changes config.yaml.
 */
export async function turnSemanticOn(place: StoreLocation, { embedder, reranker, peers, onStep }: SemanticOptions) {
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
    // Whether a stored text may leave the machine depends on the task, so nothing is sent to a remote embedder in
    // advance.
    if (embedder.remote) return 0;
    onStep('Embedding what is stored');
    let count = 0;
    for (const corpus of [LIVE_ITEM_CORPUS, SPOKEN_MESSAGES, DOCUMENT_PASSAGES])
      count += await embedMissing(
        ledger,
        { embedder, dimensions },
        { profile: place.profile, corpus, scopes: undefined },
      );
    return count;
  });
  const settings = Object.entries({ semantic: true, embedder, reranker }).flatMap(([key, value]): ConfigSetting[] =>
    value === undefined ? [] : [['retrieval', key, value]],
  );
  return { path: await editConfig(folders.config, settings), ...namesOf(config), embedded };
}

export const turnSemanticOff = (home: string | undefined): Promise<string> =>
  editConfig(resolveFolders(home).config, [['retrieval', 'semantic', false]]);

/**
 * Checks semantic retrieval for `docket doctor`. Nothing is installed or downloaded, and the models see only a fixed
 * sentence.
 */
export async function checkSemantic(place: StoreLocation, config: Config) {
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
  { home, database, keys: givenKeys, profile }: StoreLocation,
  config: Config,
  then: (ledger: Ledger, models: SemanticModels, dimensions: number) => Promise<Result>,
): Promise<Result> {
  const folders = resolveFolders(home);
  const caller = callerFactory({ profile, role: 'owner', surface: 'cli' })();
  const ledger = await openLedger({ config, folders }, { database, keys: givenKeys });
  const semantic = semanticModels(ledger, config, folders);
  try {
    const { redact } = await ledger.servicesOf(caller.profile);
    // The test sentence contains no user data, so it may be sent to a remote model.
    const models = await semantic.modelsFor({ caller, privacy: 'remote_allowed', taskType: 'general', redact });
    const [vector] = await models.embedder.embed([TEST_SENTENCE], 'query');
    await models.rerank?.(TEST_SENTENCE, [TEST_SENTENCE]);
    return await then(ledger, models, vector?.length ?? 0);
  } finally {
    await ledger.store.close();
    await semantic.close();
  }
}
