import type { OpenProject } from '../open-project.ts';
import { parseAhead } from '../parse-ahead.ts';
import type { Query } from '../query/query.ts';
import { linkToBest } from './link-chunks.ts';
import { type MeasuredChunk, measureChunks, type OpenedFile } from './measure-chunks.ts';
import { predict, type Signals, softmax } from './model.ts';
import { FILES_TO_READ, type Shortlist, shortlistFiles } from './shortlist.ts';
import { signalReader } from './signals.ts';

export interface RankedChunk {
  match: MeasuredChunk;
  signals: Signals;
  /** The probability that the task concerns this chunk. The probabilities of all chunks add up to 1. */
  chance: number;
}

export interface RankedFile {
  opened: OpenedFile;
  signals: Signals;
  /** The probability that the task concerns this file. */
  chance: number;
  /** The file's chunks, in the order of their lines. */
  chunks: RankedChunk[];
}

/** The result of ranking a project's files and chunks for a query. */
export interface Ranking {
  query: Query;
  shortlist: Shortlist;
  /** The files that were read, best first. */
  files: RankedFile[];
}

/** Beyond FILES_TO_READ, more files are read until their text would fill the budget this many times. */
const BUDGETS_TO_READ = 3;
const CHARACTERS_PER_TOKEN = 4;
/** No item takes fewer tokens than this, which bounds the number of files that a packet can hold. */
const MIN_ITEM_TOKENS = 15;

/**
 * Shortlists files from the index, reads the best ones and ranks their chunks. A chunk's probability is its file's
 * probability times its own within that file.
 */
export async function retrieve({ workspace, history }: OpenProject, query: Query): Promise<Ranking> {
  const { maxTokens } = workspace.request.task;
  const shortlist = shortlistFiles(query, workspace.index, history, Math.ceil(maxTokens / MIN_ITEM_TOKENS));
  const read: Omit<OpenedFile, 'chunks'>[] = [];
  let room = maxTokens * BUDGETS_TO_READ * CHARACTERS_PER_TOKEN;
  for (const listed of shortlist.files) {
    if (read.length >= FILES_TO_READ && room <= 0) break;
    const file = workspace.open(listed.indexed.path);
    if (!file) continue;
    read.push({ ...listed, file });
    room -= file.text.length;
  }
  await parseAhead(read.map(({ file }) => file));
  const opened: OpenedFile[] = [];
  for (const one of read) opened.push({ ...one, chunks: await one.file.chunks() });

  const measured = measureChunks(query, opened);
  linkToBest(measured, opened);
  const { ofFile, ofChunks } = signalReader(query, opened, measured);
  const fileSignals = opened.map((file, index) => ofFile(index, file));
  const fileChances = softmax(fileSignals.map((signals) => predict('file', signals)));
  const files = opened.map((file, index): RankedFile => {
    const chance = fileChances[index] ?? 0;
    const signals = ofChunks(index, file);
    const chances = softmax(signals.map((one) => predict('chunk', one)));
    const chunks = (measured[index] ?? []).map((match, at) => ({
      match,
      signals: signals[at] ?? {},
      chance: chance * (chances[at] ?? 0),
    }));
    return { opened: file, signals: fileSignals[index] ?? {}, chance, chunks };
  });
  return { query, shortlist, files: files.sort((a, b) => b.chance - a.chance) };
}
