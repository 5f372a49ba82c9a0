import type { Redirect, ShellStep } from './steps.ts';
import { WordReader } from './word-reader.ts';

const READ_AT_EACH_END = 200_000;
const OPENERS = /^\s*(?:(?:[{!]|if|then|elif|else|while|until|do|eval|env|nohup|(?:ba|z|da)?sh\s+-\w*c)\s+)*/;

/**
 * The fallback parser for a script that the grammar cannot parse: quotes are dropped, and every separator starts a
 * command. It overestimates the risk, so that breaking the syntax on purpose gains nothing.
 */
export function salvageScript(text: string): ShellStep {
  const isLong = text.length > 2 * READ_AT_EACH_END;
  const seen = isLong ? `${text.slice(-READ_AT_EACH_END)}\n${text.slice(0, READ_AT_EACH_END)}` : text;
  const lines = seen.replace(/\\\n|['"\\]/g, '').split(/\|\||[$<>]?\(|(?<![<>])&|[;\n)`]/);
  // The last lines come first, because padding would otherwise push them past the work budget.
  const ordered = [...new Set([...lines.slice(-20).reverse(), ...lines])];
  const steps = ordered.map((line): ShellStep => ({ kind: 'pipeline', steps: line.split('|').map(commandOf) }));
  return { kind: 'sequence', steps };
}

function commandOf(text: string): ShellStep {
  const wordsOf = (stretch: string) => new WordReader(stretch).lines(0, stretch.length).flat();
  const redirects: Redirect[] = [];
  const rest = text
    .replace(OPENERS, '')
    .replace(/\b(\w{1,9} )\1+/g, '$1')
    .replace(/(\d?[<>]{1,3}&?) ?([^\s<>]*)/g, (_, operator: string, path) => {
      redirects.push({ operator, target: wordsOf(path)[0] ?? [] });
      return ' ';
    });
  return { kind: 'command', words: wordsOf(rest), redirects };
}
