import { formatNumber, shortId } from '../../../base/index.ts';
import { type EvalReport, evaluate, readEvalSuite } from '../../../evaluation/index.ts';
import { withClient } from '../client.ts';
import { type GlobalOptions, print, printStatus, table } from '../output.ts';

interface EvalOptions extends GlobalOptions {
  minRecall?: number;
  project?: string;
  maxTokens?: number;
}

export async function evaluateFile(options: EvalOptions, file: string): Promise<void> {
  const suite = await readEvalSuite(file);
  const { minRecall = suite.minRecall, project = suite.task?.project, maxTokens = suite.task?.maxTokens } = options;
  const report = await withClient(options, (client) =>
    evaluate(client, { ...suite, minRecall, task: { ...suite.task, project, maxTokens } }),
  );
  print(options, report, describeReport);
  if (report.passed) return;
  printStatus(`Recall is ${percent(report.recall)}, below the minimum of ${percent(minRecall ?? 0)}.`);
  process.exitCode = 1;
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function describeReport({ questions, recall, complete, tokens }: EvalReport): string[] {
  const rows = questions.flatMap((one) => [
    [percent(one.recall), shortId(one.packetId), one.question],
    ...one.expected
      .filter(({ share }) => share < 1)
      .map(({ kind, name, share, reason }) => [
        '',
        '',
        `  ${share > 0 ? `only ${percent(share)} of` : 'missing'} ${kind} ${name}${reason ? ` (${reason})` : ''}`,
      ]),
  ]);
  return [
    ...table([['RECALL', 'PACKET', 'QUESTION'], ...rows]),
    '',
    `Recall ${percent(recall)}, ${complete} of ${questions.length} complete, ${formatNumber(tokens)} tokens on average`,
  ];
}
