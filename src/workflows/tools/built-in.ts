import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { DocketError, maxTokensSchema, plural, splitLines } from '../../base/index.ts';
import { leftOut, readSource, SourceFile } from '../../code/index.ts';
import { buildPacket } from '../../context/index.ts';
import { restoreSecrets } from '../../editing/index.ts';
import { effectsOfToolCall, pathMatcher } from '../../guard/index.ts';
import { findPlaceholders } from '../../redact/index.ts';
import { openFile, prepareWrite } from '../changes.ts';
import type { WorkflowRun } from '../run.ts';
import { defineBuiltInTool, type GuardedTool } from './guarded-tool.ts';
import { runCommand } from './process.ts';

const pathSchema = z.string().min(1, 'must not be empty').max(4096).describe("From the project's root");

/** Refuses to let an agent read localOnly files, because the agent may run on a remote model. */
async function assertMayRead(run: WorkflowRun, paths: readonly string[]): Promise<void> {
  const localOnlyPath =
    run.requester.role === 'agent' && paths.find(pathMatcher(run.services, await run.files(), 'localOnly'));
  if (localOnlyPath)
    throw new DocketError('forbidden', `Config marks ${localOnlyPath} localOnly, so an agent cannot read it`);
}

const readFile = defineBuiltInTool({
  name: 'read_file',
  description: 'Reads a text file of the project.',
  input: z.strictObject({
    path: pathSchema,
    startLine: z.int().positive().optional(),
    endLine: z.int().positive().optional(),
  }),
  async prepare({ path: given, startLine = 1, endLine }, run) {
    const files = await run.requireFiles();
    const path = files.locate(given);
    await assertMayRead(run, [given, path]);
    return {
      // A symbolic link is forbidden if either its own path or its target is.
      action: {
        kind: 'file',
        operation: 'read',
        path: files.rules.blockingCause(given) === 'forbidden' ? given : path,
      },
      perform() {
        const absolute = join(files.project.root, path);
        if (!existsSync(absolute)) throw new DocketError('not_found', `There is no file ${given} in the project`);
        if (statSync(absolute).isDirectory())
          throw new DocketError('invalid_input', `${given} is a folder`, { hint: 'Use list_files.' });
        const { text, cause } = readSource(absolute, run.services.config.maxFileBytes);
        if (text === undefined)
          throw new DocketError('invalid_input', `Cannot read ${given}: ${leftOut(path, cause).detail}`);
        // The whole file is redacted before lines are selected, because a range could separate a secret from the text
        // that identifies it.
        const lines = new SourceFile(path, text).maskedLines(files.redact).slice(startLine - 1, endLine);
        return lines.filter((line) => line !== undefined).join('\n');
      },
    };
  },
});

const writeFile = defineBuiltInTool({
  name: 'write_file',
  description: 'Writes a whole text file in the project, and makes its folders.',
  input: z.strictObject({ path: pathSchema, content: z.string().max(16 * 1024 * 1024) }),
  async prepare({ path, content }, run) {
    const files = await run.requireFiles();
    const file = openFile(files, path);
    await assertMayRead(run, file.bytes ? [file.name] : []);
    const text = restoreSecrets(file.text, content.replaceAll('\r\n', '\n'), files.redact);
    const write = await prepareWrite(files, file, text);
    return {
      ...write,
      perform() {
        write.perform();
        return `Wrote ${plural(splitLines(text).length, 'line')} to ${file.name}`;
      },
    };
  },
});

const listFiles = defineBuiltInTool({
  name: 'list_files',
  description: 'Lists the files in and below a folder of the project, without those that are ignored or forbidden.',
  input: z.strictObject({ path: pathSchema.default('.') }),
  async prepare({ path: given }, run) {
    const path = (await run.requireFiles()).locate(given).replace(/^\.$/, '');
    return {
      action: { kind: 'file', operation: 'list', path: path || '.' },
      async perform() {
        const { paths, rules, project } = await run.openFiles();
        if (!existsSync(join(project.root, path)))
          throw new DocketError('not_found', `There is no folder ${given} in the project`);
        const inside = paths().filter((other) => path === '' || other === path || other.startsWith(`${path}/`));
        return inside.filter((other) => run.requester.role !== 'agent' || !rules.isLocalOnly(other)).join('\n');
      },
    };
  },
});

export const runCommandTool = defineBuiltInTool({
  name: 'run_command',
  description: "Runs a shell command in the project's folder.",
  input: z.strictObject({ command: z.string().trim().min(1, 'must not be empty').max(100_000) }),
  async prepare({ command }, run) {
    const files = await run.requireFiles();
    const { project, restricted } = files;
    if (findPlaceholders(command).length > 0)
      throw new DocketError('invalid_input', 'The command holds a placeholder in place of a secret');
    const within = {
      project: project.root,
      home: homedir(),
      restrictedFiles: () => restricted('localOnly'),
      isRestricted: pathMatcher(run.services, files, 'localOnly'),
    };
    await assertMayRead(run, (await effectsOfToolCall('run_command', { command }, within)).reads);
    return {
      action: { kind: 'shell', command },
      perform: (signal) => runCommand(command, project.root, run.services.config.guard.passEnv, signal),
    };
  },
});

const buildPacketTool = defineBuiltInTool({
  name: 'build_packet',
  description: 'Finds the code, memory and messages that a task needs.',
  input: z.strictObject({ task: z.string().trim().min(1, 'must not be empty'), maxTokens: maxTokensSchema.optional() }),
  prepare: async (input, run) => ({
    action: { kind: 'tool', name: 'build_packet', arguments: input, risk: 0 },
    async perform() {
      const project = (await run.files())?.project.root;
      const packet = await buildPacket(run.services, run.agent, {
        summary: input.task,
        maxTokens: input.maxTokens,
        project,
      });
      run.record.packets.push(packet.id);
      return packet.text;
    },
  }),
});

export const PROJECT_TOOLS: readonly GuardedTool[] = [readFile, writeFile, listFiles, runCommandTool, buildPacketTool];
