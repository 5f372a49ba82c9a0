import { formatNumber, SECOND } from '../../base/index.ts';
import type { IndexProgress } from '../../code/index.ts';

const CLEAR_LINE = '\r\u001b[K';

/** Says nothing during the first second. Then a terminal gets one line that changes, and a log a line now and then. */
export function indexProgress(
  stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'> = process.stderr,
  clock: () => number = () => process.uptime() * SECOND,
): (progress: IndexProgress) => void {
  let nextAt = clock() + SECOND;
  let isShowing = false;
  return ({ done, total }) => {
    if (done === total) {
      if (isShowing) stream.write(CLEAR_LINE);
      isShowing = false;
    } else if (clock() >= nextAt) {
      const line = `Indexing: ${formatNumber(done)} of ${formatNumber(total)} files`;
      stream.write(stream.isTTY ? CLEAR_LINE + line : `${line}\n`);
      isShowing = stream.isTTY;
      nextAt = clock() + (stream.isTTY ? SECOND / 10 : 5 * SECOND);
    }
  };
}
