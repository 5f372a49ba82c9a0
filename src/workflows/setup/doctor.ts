import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Config,
  configPath,
  configSchema,
  DocketError,
  loadConfig,
  loadTokenCounter,
  openProject,
  plural,
  resolveFolders,
  resolveModel,
  toClock,
  toDocketError,
} from '../../base/index.ts';
import { Ledger, verifyLedger } from '../../ledger/index.ts';
import { listServedModels } from '../../models/index.ts';
import { openStore } from '../../store/index.ts';
import { examineSemantic } from './semantic.ts';

export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  hint?: string | undefined;
}

interface Subject {
  home: string | undefined;
  database: string | undefined;
  keys: string | undefined;
  profile: string;
  project: string;
}

const MOST_LISTED = 10;

/** Goes on after a failure, so that one run shows all that is wrong. No stored text goes to a model. */
export async function diagnose({ home, database, keys: givenKeys, profile, project }: Subject): Promise<Check[]> {
  const folders = resolveFolders(home);
  const checks: Check[] = [];
  const check = async (name: string, look: () => Promise<string | Omit<Check, 'name'>>) => {
    const found = await look().catch((thrown) => {
      const { message, hint } = toDocketError(thrown);
      return { status: 'failed' as const, detail: message, hint };
    });
    checks.push(typeof found === 'string' ? { name, status: 'ok', detail: found } : { name, ...found });
  };

  let config = configSchema.parse({});
  await check('config', async () => {
    config = await loadConfig(folders.config, undefined);
    const path = configPath(folders.config);
    return existsSync(path) ? path : `there is no ${path}, so the defaults hold`;
  });
  await check(
    'project',
    async () =>
      `${plural((await openProject(project)).configs.length, 'docket.yaml', 'docket.yaml files')} in force here`,
  );
  await check('store', async () => {
    const { store, keys } = await openStore(folders.data, database, { keys: givenKeys });
    const { fault, size } = await verifyLedger(new Ledger(store, keys, config, toClock(), []), profile).finally(() =>
      store.close(),
    );
    if (fault) throw new DocketError('storage_error', fault.message, { hint: 'Restore the store from a backup.' });
    return `${store.dialect.location}; the ledger of "${profile}" verifies (${plural(size, 'entry', 'entries')})`;
  });
  const keyFile = join(folders.data, 'keys.json');
  if (existsSync(keyFile)) {
    await check('keys', async () => {
      const isOpen = process.platform !== 'win32' && (statSync(keyFile).mode & 0o077) !== 0;
      return isOpen
        ? { status: 'warning', detail: `other users can read ${keyFile}`, hint: `Run chmod 600 ${keyFile}` }
        : keyFile;
    });
  }
  await check('roles', async () => {
    if (Object.keys(config.models).length > 0) return `the default model is ${resolveModel('default', config).name}`;
    return {
      status: 'warning',
      detail: 'no model is configured',
      hint: 'Packets and memory need none. For ask, chat and learn, run `docket init`.',
    };
  });
  for (const name of Object.keys(config.models)) await check(`model ${name}`, () => examineModel(name, config));
  if (config.retrieval.semantic)
    await check('semantic', () => examineSemantic({ home, database, keys: givenKeys, profile }, config));
  return checks;
}

async function examineModel(name: string, config: Config): Promise<string | Omit<Check, 'name'>> {
  const model = resolveModel(name, { ...config, roles: {} });
  if (model.tokenizer) await loadTokenCounter(model.tokenizer);
  const served = (await listServedModels(model)).map(({ id }) => id);
  if (served.some((id) => id === model.model || id === `${model.model}:latest`))
    return `${model.model} at ${model.baseUrl} (${model.remote ? 'remote' : 'local'})`;
  // A server with one model answers to any name, and others know aliases that they do not list.
  return {
    status: 'warning',
    detail: `${model.baseUrl} does not list ${model.model}`,
    hint:
      served.length > 0
        ? `Set models.${name}.model to one of ${served.slice(0, MOST_LISTED).join(', ')}.`
        : 'Load a model into the server.',
  };
}
