import { formatNumber, SECOND } from '../../base/index.ts';
import type { IndexProgress } from '../../code/index.ts';

const CLEAR_LINE = '\r\u001b[K';

/**
 * Creates a reporter for indexing progress, which is silent for the first second. After that it updates one line on a
 * terminal, or writes a line to a log every five seconds.
 */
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
