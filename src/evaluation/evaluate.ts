import { DocketError, sum, toDocketError, validate } from '../base/index.ts';
import type { ContextApi, Packet } from '../context/index.ts';
import { type EvidenceStores, type ExpectedEvidence, evidenceFinder } from './evidence.ts';
import { type Evidence, scorePacket } from './score.ts';
import { type EvalSuite, suiteSchema } from './suite.ts';

export interface QuestionScore {
  question: string;
  packetId: string;
  tokens: number;
  /** The mean of the `share` values in `expected`. */
  recall: number;
  expected: (Pick<ExpectedEvidence, 'kind' | 'name'> & {
    /** The share of this evidence that the packet contains, from 0 to 1. */
    share: number;
    /** The reason why some of this evidence was left out, if the receipt lists one. */
    reason: string | null;
  })[];
}

export interface EvalReport {
  /** The mean of the questions' recall. */
  recall: number;
  /** The number of questions whose packet contains all the expected evidence. */
  complete: number;
  /** The mean size of a packet, in tokens. */
  tokens: number;
  minRecall: number | null;
  /** False if `recall` is below `minRecall`. */
  passed: boolean;
  questions: QuestionScore[];
}

/** The tolerance for comparing recall with `minRecall`. Floating-point rounding can put an equal mean just below it. */
const ROUNDING_ERROR = 1e-9;

/**
 * Builds a packet for each question, and scores how much of the expected evidence the packet contains. The packets are
 * recorded on the ledger.
 *
 * @example
 * import { evaluate } from 'docket-context';
 *
 * const report = await evaluate(client, {
 *   task: { project: '.', maxTokens: 2000 },
 *   questions: [{ question: 'How are cookies parsed?', expect: { files: ['src/cookie.ts'] } }],
 * });
 */
export async function evaluate(
  client: EvidenceStores & { context: Pick<ContextApi, 'build'> },
  input: EvalSuite,
): Promise<EvalReport> {
  const suite = validate(suiteSchema, input, { what: 'questions' });
  const findEvidence = evidenceFinder(client);
  const questions: QuestionScore[] = [];
  for (const { question, expect, task } of suite.questions) {
    try {
      const packet = await client.context.build({ ...suite.task, ...task, summary: question });
      questions.push(scoreQuestion(packet, await findEvidence(expect, packet.task.project)));
    } catch (cause) {
      const { code, message, hint, details } = toDocketError(cause);
      throw new DocketError(code, `Question ${questions.length + 1}: ${message}`, { hint, details, cause });
    }
  }
  const recall = sum(questions, (one) => one.recall) / questions.length;
  return {
    recall,
    complete: questions.filter((one) => one.recall === 1).length,
    tokens: Math.round(sum(questions, (one) => one.tokens) / questions.length),
    minRecall: suite.minRecall ?? null,
    passed: recall + ROUNDING_ERROR >= (suite.minRecall ?? 0),
    questions,
  };
}

function scoreQuestion(packet: Packet, wanted: readonly ExpectedEvidence[]): QuestionScore {
  const expected = wanted.map(({ kind, name, evidence }) => {
    const [share = 0] = scorePacket(packet, [evidence]);
    return { kind, name, share, reason: share < 1 ? reasonFor(packet, evidence) : null };
  });
  const recall = sum(expected, ({ share }) => share) / expected.length;
  // The report shows the packet's summary, which is the question with its secrets masked.
  return { question: packet.task.summary, packetId: packet.id, tokens: packet.tokens, recall, expected };
}

function reasonFor({ receipt }: Packet, evidence: Evidence): string | null {
  const exclusion = receipt.excluded.find(({ id, path, startLine = 1, endLine = Number.POSITIVE_INFINITY }) => {
    if ('text' in evidence) return id !== undefined && id === evidence.id;
    if (path !== evidence.path) return false;
    return !('lines' in evidence) || evidence.lines.some(({ number }) => startLine <= number && number <= endLine);
  });
  return exclusion?.reason ?? null;
}
