import { CommanderError } from 'commander';
import { interrupt } from './interrupt.ts';
import { createProgram } from './program.ts';

const BAD_USAGE = 2;
const asJson = process.argv.includes('--json');
let isReaderGone = false;

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') {
      // The reader, such as `head`, has had enough. A model's call still records how it ended.
      isReaderGone ||= interrupt();
      return isReaderGone || process.exit(process.exitCode);
    }
    if (stream === process.stdout) process.stderr.write(`docket: Cannot write the output: ${error.message}\n`);
    process.exit(1);
  });
}

createProgram(asJson)
  .parseAsync()
  .catch(async (error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    else if (!isReaderGone) (await import('./failure.ts')).reportFailure(error, asJson);
  });
