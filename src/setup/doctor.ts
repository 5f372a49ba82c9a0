import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Config,
  configPath,
  configSchema,
  DocketError,
  loadConfig,
  openProject,
  plural,
  resolveFolders,
  resolveModel,
  toDocketError,
} from '../base/index.ts';
import { findUnmatchedRules } from '../code/index.ts';
import { verifyLedger } from '../ledger/index.ts';
import { openLedger } from '../open-ledger.ts';
import type { CheckResult, DoctorCheck } from './check.ts';
import { checkModel } from './check-model.ts';
import { checkSemantic } from './semantic.ts';

interface DoctorOptions {
  home: string | undefined;
  database: string | undefined;
  keys: string | undefined;
  profile: string;
  project: string;
}

const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy', 'ALL_PROXY', 'all_proxy'];

/**
 * Runs the checks of `docket doctor`. It continues after a failure, so that one run shows every problem. No stored text
 * is sent to a model.
 */
export async function diagnose({
  home,
  database,
  keys: givenKeys,
  profile,
  project,
}: DoctorOptions): Promise<DoctorCheck[]> {
  const folders = resolveFolders(home);
  const checks: DoctorCheck[] = [];
  const check = async (name: string, runCheck: () => Promise<CheckResult>) => {
    const found = await runCheck().catch((thrown) => {
      const { message, hint } = toDocketError(thrown);
      return { status: 'failed' as const, detail: message, hint };
    });
    checks.push(typeof found === 'string' ? { name, status: 'ok', detail: found } : { name, ...found });
  };

  let config: Config = configSchema.parse({});
  await check('config', async () => {
    config = await loadConfig(folders.config, undefined);
    const path = configPath(folders.config);
    return existsSync(path) ? path : `there is no ${path}, so the defaults apply`;
  });
  await check(
    'project',
    async () =>
      `${plural((await openProject(project)).configs.length, 'docket.yaml', 'docket.yaml files')} in force here`,
  );
  if (checks.every(({ status }) => status === 'ok')) await check('rules', () => checkRules(project, config));
  await check('store', async () => {
    const ledger = await openLedger({ config, folders }, { database, keys: givenKeys });
    const { store } = ledger;
    const { fault, size } = await verifyLedger(ledger, profile).finally(() => store.close());
    if (fault?.kind === 'missing') return `${store.dialect.location}; the profile "${profile}" has no entries yet`;
    if (fault) throw new DocketError('storage_error', fault.message, { hint: 'Restore the store from a backup.' });
    return `${store.dialect.location}; the ledger of "${profile}" verifies (${plural(size, 'entry', 'entries')})`;
  });
  const keyFile = join(folders.data, 'keys.json');
  if (existsSync(keyFile)) {
    await check('keys', async () => {
      const isReadableByOthers = process.platform !== 'win32' && (statSync(keyFile).mode & 0o077) !== 0;
      return isReadableByOthers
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
  const proxyVariable = PROXY_VARIABLES.find((name) => process.env[name]);
  if (config.proxy || proxyVariable) await check('proxy', async () => checkProxy(config, proxyVariable));
  for (const [name, model] of Object.entries(config.models))
    if (model.api) await check(`model ${name}`, () => checkModel(name, model, config));
  if (config.retrieval.semantic)
    await check('semantic', () => checkSemantic({ home, database, keys: givenKeys, profile }, config));
  return checks;
}

async function checkRules(project: string, config: Config): Promise<CheckResult> {
  const { root, idle } = await findUnmatchedRules(project, config);
  if (idle.length === 0) return 'every forbidden, localOnly and ignore rule matches a file';
  return {
    status: 'warning',
    detail: `no file in ${root} matches ${idle.map(({ rule, place }) => `"${rule}" (${place})`).join(', ')}`,
    hint: 'A mistyped rule excludes nothing. A rule for another project, or for files that do not exist yet, can stay.',
  };
}

/** Checks the proxy setting. The value of a proxy variable is never shown, because it may contain a password. */
function checkProxy({ proxy }: Config, variable: string | undefined): CheckResult {
  if (proxy) return `remote addresses are reached through ${new URL(proxy).origin}`;
  return {
    status: 'warning',
    detail: `${variable} is set, and config has no proxy`,
    hint: 'Docket does not read that variable. To reach remote addresses through a proxy, set proxy in config.yaml.',
  };
}
