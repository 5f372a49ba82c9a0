import { CommanderError } from 'commander';
import { interrupt } from './interrupt.ts';
import { createProgram } from './program.ts';

const BAD_USAGE = 2;
const asJson = process.argv.includes('--json');
let isPipeClosed = false;

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') {
      // The reader, such as `head`, has closed the pipe. A running model call is aborted first, so that it records its
      // outcome.
      isPipeClosed ||= interrupt();
      return isPipeClosed || process.exit(process.exitCode);
    }
    if (stream === process.stdout) process.stderr.write(`docket: Cannot write the output: ${error.message}\n`);
    process.exit(1);
  });
}

createProgram(asJson)
  .parseAsync()
  .catch(async (error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    else if (!isPipeClosed) (await import('./failure.ts')).reportFailure(error, asJson);
  });
