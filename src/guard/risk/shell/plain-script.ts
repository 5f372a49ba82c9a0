// This file parses simple commands without the Bash grammar. Loading the grammar takes longer than starting Node, and
// an agent's hook is a new process for every command. Most commands are only words, pipes and redirections.
import { setOf } from '../values.ts';
import type { Redirect, ShellStep, ShellWord } from './steps.ts';
import { WordReader } from './word-reader.ts';

const MAX_LENGTH = 2000;
const WORD = String.raw`(?:[\w@%+=:,./~^*?-]|'[^']*'|"(?:[^"$\x60\\]|\\.)*")+`;
const REDIRECT = `(?<operator>[12]?>(?:>|&(?=[12]))?|<) *(?<target>${WORD})`;
const TOKEN = new RegExp(` *(?:(?<joint>&&|\\|\\|?|;)|(?:${REDIRECT}|(?<word>${WORD}))(?=[ ;|]|&&|$))`, 'gy');
const KEYWORDS = setOf('if then elif else fi for select in while until do done case esac function time coproc');

type Command = Extract<ShellStep, { kind: 'command' }>;

/** Parses one line of commands that has no expansion, group or keyword. Returns undefined for any other script. */
export function parsePlainScript(given: string): ShellStep | undefined {
  const text = given.replace(/^[ \n]+/, '');
  if (text.length > MAX_LENGTH) return undefined;
  const pipelines: Command[][] = [[]];
  let [words, redirects, end]: [ShellWord[], Redirect[], number] = [[], [], 0];
  const endCommand = () => {
    pipelines.at(-1)?.push({ kind: 'command', words, redirects });
    [words, redirects] = [[], []];
  };
  for (const { 0: token, groups: { joint, operator, target = '', word = '' } = {} } of text.matchAll(TOKEN)) {
    end += token.length;
    if (words.length === 0 && (word === '' || KEYWORDS.has(word))) return undefined;
    if (operator) redirects.push({ operator, target: readWord(target) });
    else if (word) words.push(readWord(word));
    else endCommand();
    if (joint && joint !== '|') pipelines.push([]);
  }
  if (words.length === 0 || /[^ \n]/.test(text.slice(end))) return undefined;
  endCommand();
  return {
    kind: 'sequence',
    steps: pipelines.flatMap((steps): ShellStep[] => (steps.length > 1 ? [{ kind: 'pipeline', steps }] : steps)),
  };
}

const readWord = (text: string): ShellWord => new WordReader(text).lines(0, text.length).flat(2);
