import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isRecord, type Keys, parseKeys, readKeys } from '../../base/index.ts';
import { type Nearby, type ProjectFiles, withNearbyFiles } from '../../code/index.ts';
import {
  inspectCall,
  pathRestrictionsOf,
  projectReaderOf,
  RequestMasker,
  withholdingNoticeOf,
  withoutRestrictedParts,
} from '../../interception/index.ts';
import { createProfileServices } from '../../ledger/index.ts';
import { createRedactor } from '../../redact/index.ts';
import { callerOf } from './caller.ts';
import { type AfterTool, type HookAnswer, NO_OPINION } from './events.ts';
import type { Hook } from './hook.ts';
import { redactorsOf } from './redactors.ts';

/**
 * Matches the fields in which the agents' tools return what they read or printed. The empty name is the whole result.
 */
const PRINTED = /^(|stdout|stderr|content|output|text|result)$/;
const BINARY = /^(base64|data|blob)$/;

/**
 * Masks a tool's result, and removes content from restricted files. The result keeps its shape, or the agent would
 * ignore it.
 */
export async function afterTool(hook: Hook, event: AfterTool): Promise<HookAnswer> {
  const nearby = { ...hook, redactorFor: await redactorsFor(hook, event) };
  const output = await withNearbyFiles(hook, nearby, (files) => maskOutput(hook, event, files));
  return isDeepStrictEqual(output, event.output) ? NO_OPINION : { kind: 'output', output };
}

async function maskOutput(hook: Hook, { call, output }: AfterTool, files: ProjectFiles): Promise<unknown> {
  const inProject = pathRestrictionsOf(hook, files);
  const restrictionOf = (path: string) => inProject(/^[~$]/.test(path) ? path : resolve(hook.folder, path));
  const policy = { restrictionOf, allowsEnvFiles: true };
  const known = await (call.command === undefined
    ? inspectCall(policy, { name: call.name, arguments: JSON.stringify(call.input ?? {}) })
    : inspectCall(policy, { name: 'shell', arguments: JSON.stringify({ command: call.command }) }));
  const masker = new RequestMasker(files.redact);
  // A result may quote a secret that was just restored, without the name that identifies it. Reading the written files
  // first makes the masker know it.
  const readFile = projectReaderOf(files, inProject, hook.config.maxFileBytes);
  for (const path of known.writes) masker.text((await readFile(resolve(hook.folder, path))) ?? '');

  return mapStrings(output, '', (text, field) => {
    if (BINARY.test(field) && /^[\w+/=-]{200,}$/.test(text)) return text;
    if (known.withheld && PRINTED.test(field) && text !== '') return masker.text(withholdingNoticeOf(known.withheld));
    return masker.text(withoutRestrictedParts(text, known, restrictionOf).text, field);
  });
}

function mapStrings(value: unknown, field: string, change: (text: string, field: string) => string): unknown {
  if (typeof value === 'string') return change(value, field);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, field, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapStrings(inner, key, change)]));
}

/**
 * Returns the redactor factory. A placeholder needs only the profile's secret, so the store is opened only on first use
 * and after a key rotation.
 */
async function redactorsFor(hook: Hook, event: AfterTool): Promise<Nearby['redactorFor']> {
  const { config } = hook;
  const { profile } = callerOf(hook);
  const keys = storeKeysOf(hook);
  if (keys?.retired.length === 0)
    return redactorsOf(await createProfileServices(profile, keys.secretOf(profile), config));
  const { withStore } = await import('./with-store.ts');
  // The fallback for when the keys are unavailable: a redactor with a random key, which still masks secrets. The guard
  // then denies any write of such a placeholder, and explains why.
  const keyless: Nearby['redactorFor'] = (configs) => {
    const rules = [config, ...configs].map(({ redaction }) => redaction);
    return createRedactor(randomBytes(32), {
      patterns: rules.flatMap(({ patterns }) => patterns),
      values: rules.flatMap(({ values }) => values),
      personal: rules.flatMap(({ personal }) => personal),
    });
  };
  return withStore(hook, event, ({ ledger }) => ledger.servicesOf(profile)).then(redactorsOf, () => keyless);
}

function storeKeysOf({ folders, options: { keys: given } }: Hook): Keys | undefined {
  try {
    return given ? parseKeys(() => given, 'DOCKET_KEYS') : readKeys(join(folders.data, 'keys.json'));
  } catch {
    return undefined;
  }
}
