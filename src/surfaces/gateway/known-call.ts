import { pathsOfToolCall } from '../../guard/index.ts';
import { argumentsOf } from '../../models/index.ts';
import { type Bars, noticeFor } from './withholding.ts';

/** What policy needs to know of a tool call when its result comes. */
export interface KnownCall {
  name: string;
  reads: string[];
  writes: string[];
  /** The line that stands in for its result. */
  withheld: string | undefined;
  /** It may print lines of files which it does not name. A wrong yes costs only time. */
  isSearch: boolean;
}

const SEARCH = /grep|search|\b(rg|ag|ack)\b/i;
/** Their results quote the file around the change. */
const EDITOR = /edit|replace|patch|insert|diff/i;

export async function knownCall(
  bars: Bars,
  { name, arguments: json }: { name: string; arguments: string },
): Promise<KnownCall> {
  const { reads, writes } = await pathsOfToolCall(name, argumentsOf(json), { isBarred: bars });
  const shown = EDITOR.test(name) ? [...reads, ...writes] : reads;
  // A wildcard may stand for nothing, as in `.env*`.
  const barred = shown.flatMap((path) => [path, path.replaceAll('*', '') || path]).find(bars);
  return {
    name,
    reads,
    writes,
    withheld: barred && noticeFor('result', barred, bars),
    isSearch:
      (SEARCH.test(name) && !/web/i.test(name)) ||
      (reads.length > 0 && /"(command|cmd|commands)"/.test(json) && SEARCH.test(json)),
  };
}

/** For a call of which nothing is kept but that it was barred. */
export const BARRED_CALL: KnownCall = {
  name: 'a tool',
  reads: [],
  writes: [],
  withheld: '[Docket withheld this result: the call read a path that is forbidden or marked localOnly.]',
  isSearch: false,
};
