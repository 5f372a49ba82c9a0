import { examineAgents } from '../../../agents/index.ts';
import {
  baseUrlSchema,
  DocketError,
  guessModelApi,
  isLoopback,
  isRemoteEndpoint,
  loadProxy,
  modelSchema,
  resolveFolders,
  validate,
  whyRemote,
} from '../../../base/index.ts';
import { askOllamaAbout, type Endpoint, listServedModels } from '../../../models/index.ts';
import { addModel, diagnose } from '../../../setup/index.ts';
import { storeSelectionOf } from '../client.ts';
import { askLine, hasTerminal } from '../confirm.ts';
import { type GlobalOptions, print, printStatus, table } from '../output.ts';
import { installTargetOf } from './agents.ts';

interface InitOptions extends GlobalOptions, Partial<Endpoint> {
  model?: string;
  name?: string;
  contextWindow?: number;
}

const OLLAMA = 'http://127.0.0.1:11434/v1';

export async function init(options: InitOptions): Promise<void> {
  const baseUrl = validate(baseUrlSchema, options.baseUrl ?? (await askForAddress()), { what: 'address' });
  const { hostname } = new URL(baseUrl);
  const asksForKey = hasTerminal() && !isLoopback(hostname) && options.apiKeyEnv === undefined;
  const apiKeyEnv = asksForKey
    ? (await askLine('Which environment variable holds the key? (none)')).trim() || undefined
    : options.apiKeyEnv;
  const api = options.api ?? guessModelApi(hostname);
  const endpoint = validate(modelSchema.omit({ model: true }), { api, baseUrl, apiKeyEnv }, { what: 'model' });

  const network = await loadProxy(resolveFolders(options.home).config);
  const served = await listServedModels(endpoint, network);
  const ids = served.map(({ id }) => id);
  if (!options.json) for (const [at, id] of ids.entries()) printStatus(`${at + 1}. ${id}`);
  const id = options.model ?? (await chooseAmong(ids));
  if (!ids.includes(id)) printStatus(`The server does not list ${id}.`);

  const ollama = await askOllamaAbout({ ...endpoint, model: id }, network);
  const model = {
    ...endpoint,
    model: id,
    contextWindow: options.contextWindow ?? served.find((one) => one.id === id)?.contextWindow ?? ollama?.numCtx,
    ...(ollama?.remoteHost && { remote: true }),
  };
  const isLocal = !isRemoteEndpoint(model);
  const why = ollama?.remoteHost ? `Ollama passes its requests on to ${ollama.remoteHost}` : whyRemote(model);
  const name = options.name ?? (isLocal ? 'local' : 'hosted');
  const path = await addModel(options.home, name, model);
  print(options, { path, name, ...model, served: ids }, () => [
    `${id} is now the default model, as "${name}" in ${path}.`,
    ...(why ? [`The model counts as remote, because ${why}.`] : []),
    `Try: docket ask "what does this project do?"${isLocal ? '' : ' --remote'}`,
  ]);
}

async function askForAddress(): Promise<string> {
  if (hasTerminal())
    return (await askLine(`The address of an OpenAI-compatible server, or of Anthropic (${OLLAMA}):`)).trim() || OLLAMA;
  throw new DocketError('invalid_input', 'There is no terminal to ask for the address', {
    hint: `Give the address, such as --base-url ${OLLAMA}`,
  });
}

async function chooseAmong(ids: readonly string[]): Promise<string> {
  const answer = ids.length > 1 && hasTerminal() ? (await askLine('Which model, by number or name?')).trim() : '';
  const id = ids.length === 1 ? ids[0] : (ids[Number(answer) - 1] ?? answer);
  if (id) return id;
  throw new DocketError('invalid_input', ids.length > 0 ? 'No model was chosen' : 'The server has no models', {
    hint: ids.length > 0 ? `Name one, such as --model ${ids[0]}` : 'Load one into it, or name one with --model.',
  });
}

export async function doctor(options: GlobalOptions): Promise<void> {
  const checks = [
    ...(await diagnose({ ...storeSelectionOf(options), project: '.' })),
    ...examineAgents(installTargetOf(options, process.cwd())),
  ];
  if (checks.some(({ status }) => status === 'failed')) process.exitCode = 1;
  print(options, checks, () =>
    table(
      checks.flatMap(({ status, name, detail, hint }) => [[status, name, detail], ...(hint ? [['', '', hint]] : [])]),
    ),
  );
}
