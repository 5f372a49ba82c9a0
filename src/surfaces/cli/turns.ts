import { createInterface } from 'node:readline';
import { hasTerminal } from './confirm.ts';

/** Lines that arrive within this many milliseconds of each other are treated as one paste. */
const PASTE_GAP = 50;

/**
 * Yields the user's chat turns from stdin. The terminal is released during each turn, so that Ctrl-C and confirmation
 * prompts work.
 */
export async function* turns(): AsyncGenerator<string> {
  if (!hasTerminal()) {
    for await (const line of createInterface({ input: process.stdin })) if (line.trim()) yield line;
    return;
  }
  for (const history: string[] = []; ; ) {
    const turn = await readTurn(history);
    if (turn === undefined || /^\/(exit|quit)$/.test(turn.trim())) return;
    if (turn.trim()) yield turn;
  }
}

/**
 * Reads one turn from the terminal. Pasted lines form one turn, which waits for Enter if the last line is unfinished.
 */
function readTurn(history: string[]): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, history, prompt: '> ' });
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  return new Promise<string | undefined>((resolve) => {
    terminal.once('close', resolve).on('line', (line) => {
      lines.push(line);
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (terminal.line === '') resolve(lines.join('\n'));
      }, PASTE_GAP);
    });
    terminal.prompt();
  }).finally(() => {
    clearTimeout(timer);
    terminal.close();
  });
}
