import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DocketError, formatNumber } from '../../../base/index.ts';
import { type Packet, readTaskSpec, type TaskInput } from '../../../index.ts';
import { withClient } from '../client.ts';
import { placeOf, summaryOf } from '../describe-packet.ts';
import { tell, toJson } from '../output.ts';
import { type ScopeOptions, scopeFrom, textFrom } from '../scope.ts';

interface ContextOptions
  extends ScopeOptions,
    Pick<TaskInput, 'taskId' | 'recallTools' | 'local' | 'model' | 'tokenizer' | 'tokenMargin'> {
  type?: string;
  spec?: string;
  session?: string;
}

const MOST_WARNINGS = 5;

export async function buildContext(options: ContextOptions, words: string[]): Promise<void> {
  // A shell turns --file *.py into one flag and many arguments.
  const isFile = (word: string) => options.file !== undefined && existsSync(resolve(options.project || '.', word));
  const [summary, ...more] = words.filter((word) => word === '' || !isFile(word));
  if (more.length > 0)
    throw new DocketError('invalid_input', 'The task must be one argument', { hint: 'Put it in quotes.' });
  const task = await taskFrom(
    { ...options, file: options.file?.concat(words.filter((word) => word !== summary)) },
    summary,
  );
  const packet = await withClient(options, async ({ context, sessions }) =>
    context.build(options.session ? { ...task, sessionId: (await sessions.get(options.session)).id } : task),
  );
  process.stdout.write(options.json ? toJson(packet) : packet.text);
  warnAbout(packet);
  tell(summaryOf(packet));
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
  };
  const given = Object.entries(fromFlags).filter(([, value]) => value !== undefined);
  return { ...fromSpec, ...Object.fromEntries(given), project: scope.project };
}

function warnAbout({ receipt }: Packet): void {
  for (const note of receipt.notes) tell(note);
  const missed = receipt.excluded.filter(({ named }) => named);
  for (const exclusion of missed.slice(0, MOST_WARNINGS)) {
    tell(`Left out ${placeOf(exclusion)}: ${exclusion.detail ?? exclusion.reason}.`);
  }
  if (missed.length > MOST_WARNINGS) {
    const more = formatNumber(missed.length - MOST_WARNINGS);
    tell(`Left out ${more} more that you asked for: see docket packet show last --receipt`);
  }
}
