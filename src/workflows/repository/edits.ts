import { statSync } from 'node:fs';
import * as z from 'zod';
import { DocketError, groupBy } from '../../base/index.ts';
import { leftOut, type ProjectFiles } from '../../code/index.ts';
import { type Packet, shownPathOf, type TaskFields } from '../../context/index.ts';
import { applyEdits, EDIT_FORMAT, parseEdits, syntaxProblem } from '../../editing/index.ts';
import { completeTextOf, unusableReplyError } from '../../models/index.ts';
import { GROUND_RULES, promptSchema, scopeSchema } from '../ask.ts';
import { type OpenFile, openFile, type PreparedWrite, prepareWrite } from '../changes.ts';
import type { ModelExchange, WorkflowRun } from '../run.ts';
import { workflow } from '../workflow.ts';
import { modeOf } from './fixing.ts';
import { applyWrites, attempt, finishReport, newTarget, reportSchema } from './report.ts';

const INSTRUCTIONS = `Make the change that the task asks for, and no other. Edit only files that you are shown, or make new ones.\n${EDIT_FORMAT}\n${GROUND_RULES}`;

export const generateCode = workflow({
  name: 'repository.generateCode',
  kind: 'generate-code',
  summary: "Has the coder make edits, which must apply, parse and stay within the task's scope.",
  acts: true,
  executedBy: 'write',
  input: scopeSchema.extend({
    project: z.string().min(1, 'must not be empty'),
    prompt: promptSchema,
    write: z.boolean().default(false),
    repairs: z.int().min(0).max(10).default(1),
  }),
  output: reportSchema,
  describe: (request) => ({ prompt: request.prompt, mode: modeOf(request), taskType: 'code.generate' }),
  async perform(run, { prompt, write, repairs, ...scope }) {
    const task = { ...scope, summary: prompt, instructions: INSTRUCTIONS, taskType: 'code.generate' };
    const { packet, writes } = await requestEdits(run, task, repairs);
    const targets = [...writes.keys()].map((path) => newTarget(path, { packetId: packet.id, taskId: packet.taskId }));
    await attempt(run, targets, () => applyWrites(run, targets, [...writes.values()], write, packet.trust));
    return finishReport(
      run,
      targets,
      [...writes.values()].map(({ preview }) => preview),
    );
  },
});

/** Asks the coder for edits. If they are unusable, it asks again with the error, up to `repairs` times. */
async function requestEdits(
  run: WorkflowRun,
  task: TaskFields,
  repairs: number,
): Promise<{ packet: Packet; writes: Map<string, PreparedWrite> }> {
  // This uses the real clock and not the injected one, because the time is compared with file modification times.
  const readAt = Date.now();
  const exchange = await run.callModel('coder', task, { step: `edits ${repairs}` });
  const { packet, reply } = exchange;
  run.record.outputs.coder = reply.text;
  try {
    return { packet, writes: await writesOf(await run.requireFiles(), exchange, readAt) };
  } catch (error) {
    if (!(error instanceof DocketError && error.code === 'model_error') || repairs === 0) throw error;
    if (!run.previewedWrites) run.live.onProgress?.(`${error.message}. Asking again.`);
    const inputs = [
      { title: 'Your last answer', text: reply.text },
      { title: 'Why none of it was applied', text: error.message },
    ];
    return requestEdits(run, { ...task, inputs, parent: packet.id }, repairs - 1);
  }
}

async function writesOf(
  files: ProjectFiles,
  { packet, reply }: ModelExchange,
  readAt: number,
): Promise<Map<string, PreparedWrite>> {
  const writes = new Map<string, PreparedWrite>();
  for (const [path, edits] of groupBy(parseEdits(completeTextOf(reply, 'edits')), (edit) => files.locate(edit.path))) {
    const file = openInScope(files, path, packet);
    if (file.bytes && statSync(file.path).mtimeMs > readAt + 1) {
      throw new DocketError('conflict', `${path} changed after it was read, so nothing was written`, {
        hint: 'Run the command again.',
      });
    }
    const before = file.bytes && file.text;
    const text = applyEdits(before, edits, files.redact);
    const problem = await syntaxProblem(path, before, text);
    if (problem) throw unusableReplyError('edits', `${path} would not parse: ${problem}`);
    if (text !== file.text) writes.set(path, await prepareWrite(files, file, text));
  }
  if (writes.size === 0) throw unusableReplyError('edits', 'they change nothing');
  return writes;
}

/**
 * Opens a file that the model may edit: a file in the packet, even an ignored one, or a new file that the rules allow.
 */
function openInScope(files: ProjectFiles, path: string, { items }: Packet): OpenFile {
  const isShown = items.some((item) => shownPathOf(item) === path);
  const cause = files.rules.blockingCause(path) ?? (isShown ? undefined : files.rules.skippingCause(path));
  if (cause) throw unusableReplyError('edits', `${path} is out of scope: ${leftOut(path, cause).detail}`);
  const file = openFile(files, path);
  if (file.bytes && !isShown) throw unusableReplyError('edits', `${path} is out of scope: it was not in the packet`);
  return file;
}
