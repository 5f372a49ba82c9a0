import * as z from 'zod';
import { readDocument, validate } from '../base/index.ts';
import { resolveTaskPaths, taskInputSchema } from '../context/index.ts';

const textSchema = z.string().regex(/\S/, 'must not be empty');
const listSchema = z.array(textSchema).default([]);

const taskSchema = taskInputSchema
  .refine(({ summary }) => summary === undefined, 'must have no summary, since the question is the summary')
  .optional();

const expectationsSchema = z
  .strictObject({ files: listSchema, items: listSchema, messages: listSchema, texts: listSchema })
  .refine((lists) => Object.values(lists).flat().length > 0, 'must name files, items, messages or texts');
export type Expectations = z.output<typeof expectationsSchema>;

export const suiteSchema = z.strictObject({
  task: taskSchema,
  minRecall: z.number().min(0).max(1, 'must be a share from 0 to 1, such as 0.8').optional(),
  questions: z
    .array(z.strictObject({ question: textSchema, expect: expectationsSchema, task: taskSchema }))
    .min(1, 'must not be empty'),
});

/** A list of questions, each with the evidence that its packet should contain. See docs/evaluation.md. */
export type EvalSuite = z.input<typeof suiteSchema>;

/**
 * Reads questions from a YAML or JSON file. A task's `project` and `tokenizer` are relative to that file.
 *
 * @example
 * import { evaluate, readEvalSuite } from 'docket-context';
 *
 * const report = await evaluate(client, await readEvalSuite('questions.yaml'));
 */
export async function readEvalSuite(path: string): Promise<EvalSuite> {
  const { value, origin } = await readDocument(path);
  const suite = validate(suiteSchema, value, origin);
  for (const { task } of [suite, ...suite.questions]) if (task) resolveTaskPaths(task, path);
  return suite;
}
