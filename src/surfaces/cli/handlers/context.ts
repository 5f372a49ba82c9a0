import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocketError, formatNumber } from '../../../base/index.ts';
import { contextApi, type Packet, readTaskSpec, type TaskInput } from '../../../context/index.ts';
import { sessionsApi } from '../../../sessions/index.ts';
import { withOperations } from '../client.ts';
import { assertWritable, type DeliveryOptions, deliver } from '../deliver.ts';
import { locationOf, summaryOf } from '../describe-packet.ts';
import { describeFolders } from '../folder-tokens.ts';
import { printStatus, toJson } from '../output.ts';
import { assertNoRepositoryName, type ScopeOptions, scopeFrom, textFrom } from '../scope.ts';

interface ContextOptions
  extends ScopeOptions,
    DeliveryOptions,
    Pick<TaskInput, 'taskId' | 'recallTools' | 'local' | 'model' | 'tokenizer' | 'tokenMargin' | 'format'> {
  type?: string;
  spec?: string;
  session?: string;
  byFolder?: boolean;
}

const MAX_WARNINGS = 5;

export async function buildContext(options: ContextOptions, words: string[]): Promise<void> {
  for (const word of words) assertNoRepositoryName(options, word);
  assertWritable(options);
  // A shell expands --file *.py into one flag and many arguments, so arguments that name files are added to --file.
  const isFile = (word: string) => options.file !== undefined && existsSync(resolve(options.project || '.', word));
  const [summary, ...more] = words.filter((word) => word === '' || !isFile(word));
  if (more.length > 0)
    throw new DocketError('invalid_input', 'The task must be one argument', { hint: 'Put it in quotes.' });
  const task = await taskFrom(
    { ...options, file: options.file?.concat(words.filter((word) => word !== summary)) },
    summary,
  );
  const packet = await withOperations(options, async (run) => {
    const session = options.session ? await sessionsApi(run).get(options.session) : undefined;
    return contextApi(run).build(session ? { ...task, sessionId: session.id } : task);
  });
  await deliver(options.json ? toJson(packet) : packet.text, options);
  if (options.byFolder || packet.task.all) for (const line of describeFolders(packet).slice(1)) printStatus(line);
  warnAbout(packet);
  printStatus(summaryOf(packet));
}

async function taskFrom(options: ContextOptions, summary: string | undefined): Promise<TaskInput> {
  const { spec, project, type: taskType, taskId, recallTools, local, model, tokenizer, tokenMargin } = options;
  const fromSpec = spec === undefined ? {} : await readTaskSpec(spec);
  const scope = await scopeFrom({ ...options, project: project ?? fromSpec.project }, summary);
  const fromFlags: TaskInput = {
    ...scope,
    summary: summary && (await textFrom(summary)),
    taskType,
    taskId,
    recallTools,
    local,
    model,
    tokenizer,
    tokenMargin,
    format: options.format,
  };
  const given = Object.entries(fromFlags).filter(([, value]) => value !== undefined);
  return { ...fromSpec, ...Object.fromEntries(given), project: scope.project };
}

function warnAbout({ receipt, task }: Packet): void {
  const reasons = Object.entries(receipt.leftOut).map(([reason, count]) => `${formatNumber(count)} ${reason}`);
  if (task.all && reasons.length > 0)
    printStatus(`Left out: ${reasons.join(', ')}. See docket packet show last --receipt`);
  for (const note of receipt.notes) printStatus(note);
  const missed = receipt.excluded.filter(({ named }) => named);
  for (const exclusion of missed.slice(0, MAX_WARNINGS)) {
    printStatus(`Left out ${locationOf(exclusion)}: ${exclusion.detail ?? exclusion.reason}.`);
  }
  if (missed.length > MAX_WARNINGS) {
    const more = formatNumber(missed.length - MAX_WARNINGS);
    printStatus(`Left out ${more} more that you asked for: see docket packet show last --receipt`);
  }
}
