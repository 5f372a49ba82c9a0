import { DocketError, formatNumber, groupBy, noModelError, shortId } from '../../../base/index.ts';
import type { Answer, Turn } from '../../../index.ts';
import { withClient } from '../client.ts';
import { hasTerminal } from '../confirm.ts';
import { reportCommit } from '../describe-commit.ts';
import { reportFailure } from '../failure.ts';
import { type GlobalOptions, print, printStatus, table } from '../output.ts';
import { runLive, withRun } from '../running.ts';
import { privacyOf, type ScopeOptions, scopeFrom, textFrom } from '../scope.ts';
import { turns } from '../turns.ts';

export interface QuestionOptions extends ScopeOptions {
  session?: string;
  model?: string;
  type?: string;
}

export async function questionFrom(options: QuestionOptions, prompt?: string) {
  return {
    ...(await scopeFrom(options, prompt)),
    sessionId: options.session,
    model: options.model,
    taskType: options.type,
  };
}

export async function ask(options: QuestionOptions, words: string[]): Promise<void> {
  const question = await questionFrom(options, words.join(' '));
  const prompt = await textFrom(words.join(' '));
  reportAnswer(options, await withRun(options, ({ runner }, live) => runner.ask(prompt, { ...question, ...live })));
}

/** Prints an answer's sources and usage. Its text has already been streamed. */
export function reportAnswer(options: GlobalOptions, answer: Answer): void {
  print(options, answer, ({ sources }) =>
    sources.length > 0 ? ['', 'Sources', ...table(sourceRows(sources), '  ')] : [],
  );
  printUsage(answer);
}

function sourceRows(sources: Answer['sources']): string[][] {
  const byPlace = groupBy(
    sources,
    ({ path, kind, id = '' }) => path ?? `${kind} ${id.replace(/^[0-9a-f]{24}/, shortId)}`,
  );
  return [...byPlace].map(([place, items]) => [
    place,
    items
      .flatMap(({ startLine }, at) => (startLine === undefined ? [] : { startLine, endLine: items[at]?.endLine }))
      .sort((a, b) => a.startLine - b.startLine)
      .map(({ startLine, endLine }) => `${startLine}-${endLine}`)
      .join(', '),
  ]);
}

function printUsage({ model, usage: { inputTokens, outputTokens }, packetId, truncated }: Answer): void {
  if (truncated) printStatus(`The answer was cut short. Raise models.${model}.maxOutputTokens for longer ones.`);
  const tokens =
    inputTokens === null || outputTokens === null
      ? []
      : [`${formatNumber(inputTokens)} tokens in, ${formatNumber(outputTokens)} out`];
  printStatus([model, ...tokens, `packet ${shortId(packetId)}`].join(' · '));
}

export async function chat(options: QuestionOptions): Promise<void> {
  if (options.file?.includes('-'))
    throw new DocketError('invalid_input', "The chat's turns and the list of files cannot both come from stdin");
  const question = await questionFrom(options);
  await withClient(options, async ({ runner, sessions, models, history }) => {
    let sessionId = question.sessionId && (await sessions.get(question.sessionId)).id;
    if ((await models.list()).length === 0) throw noModelError();
    if (hasTerminal()) printStatus('Ctrl-C stops an answer, and Ctrl-D ends the chat.');
    for await (const prompt of turns()) {
      try {
        const turn = await runLive(options, (live) => runner.chat(prompt, { ...question, sessionId, ...live }));
        sessionId = turn.sessionId;
        reportTurn(options, turn);
      } catch (error) {
        if (!hasTerminal()) throw error;
        reportFailure(error, Boolean(options.json));
        process.exitCode = 0;
        // The session is read from the failed run, because the first turn starts a session even if it fails.
        const runId = error instanceof DocketError && error.details?.runId;
        if (runId) sessionId ??= (await history.get(String(runId))).sessionId ?? undefined;
      }
    }
    if (sessionId) printStatus(`Continue with: docket chat --session ${shortId(sessionId)}`);
  });
}

function reportTurn(options: GlobalOptions, turn: Turn): void {
  if (options.json) return void process.stdout.write(`${JSON.stringify(turn)}\n`);
  const places = sourceRows(turn.sources).map(([place]) => place);
  if (places.length > 0) printStatus(`Sources: ${places.join(', ')}`);
  for (const { id, status } of turn.commits) {
    printStatus(
      status === 'quarantined'
        ? `Commit ${shortId(id)} waits for review: docket memory review`
        : `Remembered, in commit ${shortId(id)}.`,
    );
  }
  printUsage(turn);
}

export async function learn(
  options: GlobalOptions & { remote?: boolean; again?: boolean },
  session: string,
): Promise<void> {
  const learned = await withRun(options, ({ memory }, live) =>
    memory.learn(session, { ...live, privacy: privacyOf(options), again: options.again }),
  );
  reportCommit(options, learned);
  if (learned.messages === 0) printStatus('The session has no new messages. --again reads the old ones too.');
  if (learned.otherCommits.length > 0)
    printStatus(`Other facts are in commits of their own: ${learned.otherCommits.map(shortId).join(', ')}`);
  for (const { content, reason } of learned.refused) printStatus(`Not learned, because ${reason}: ${content}`);
}
