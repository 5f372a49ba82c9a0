import type { RatedCall } from '../call.ts';
import { isKnown } from '../values.ts';
import { COMPUTED, FETCHES, RUNS, SHOWS_SECRETS, verdict } from '../verdicts.ts';
import { applyRole } from './apply-rule.ts';
import type { Arguments } from './arguments.ts';

const EDITS_IN_PLACE = verdict(3, 'edits files in place', 'writes');
const MAX_PROGRAM_LENGTH = 4000;

/**
 * Splits the arguments of sed or awk into program and files. The program is the first operand unless an option supplies
 * it.
 */
function programAndFiles(call: RatedCall, args: Arguments, inline: string): [string, string[]] {
  const given = args.values(inline);
  const isFromFile = args.has('-f --file');
  if (isFromFile) call.note(RUNS);
  const [first = '', ...rest] = args.operands.filter((word, at) => at > 0 || word !== '');
  const [program, files] = given.length > 0 || isFromFile ? [given.join('\n'), args.operands] : [first, rest];
  if (program.length > MAX_PROGRAM_LENGTH || !isKnown(program.slice(0, 1))) call.note(COMPUTED);
  return [program.slice(0, MAX_PROGRAM_LENGTH), files];
}

const SED_ADDRESS = /(?:[\s\d$,;!~+{}\uE000-\uE00F]|\/(?:\\.|[^\\/])*\/[IM]*|\\(.)(?:(?!\1).)*\1)*/y;
const SED_SUBSTITUTION = /[sy](.)(?:\\.|(?!\1)[^\\])*\1((?:\\.|(?!\1)[^\\])*)\1([\dgpiImMe]*)/sy;
const SED_OTHER = /([wWrRe])\s*(.*)|[aic#](?:\\\n|.)*|[:btT][^;\n]*|[^sy]/y;

export function sed(call: RatedCall, args: Arguments): void {
  const [program, files] = programAndFiles(call, args, '-e --expression');
  const inPlace = args.has('-i --in-place');
  if (inPlace) call.note(EDITS_IN_PLACE);
  for (const file of files) applyRole(call, inPlace ? 'edit' : 'read', file);

  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(program);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (take(SED_ADDRESS); at < program.length; take(SED_ADDRESS)) {
    const substitution = take(SED_SUBSTITUTION);
    const other = substitution ? undefined : take(SED_OTHER);
    const [, letter = '', argument = ''] = other ?? [];
    if (substitution?.[3]?.includes('e') || letter === 'e') {
      call.note(COMPUTED);
      call.runScript(substitution?.[2] ?? (argument || call.input));
    } else if (/w/i.test(letter)) call.write(argument);
    else if (letter) call.read(argument);
    else if (other === null) {
      call.note(COMPUTED);
      return;
    }
  }
}

const AWK_STRING = /"((?:\\.|[^"\\])*)"|(?<=(?:^|[~(,!&|{;])\s{0,9})\/(?:\\.|[^/\\\n])+\//g;

export function awk(call: RatedCall, args: Arguments): void {
  const [program, files] = programAndFiles(call, args, '-e --source');
  const inPlace = args.values('-i').includes('inplace');
  for (const file of files) if (!/^\w+=/.test(file)) applyRole(call, inPlace ? 'edit' : 'read', file);

  // Strings are replaced by "0", "1" and so on, so that nothing in them is mistaken for syntax.
  const strings: string[] = [];
  const code = program.replace(AWK_STRING, (_, text = '') => `"${strings.push(text) - 1}"`);
  const stringsAt = (pattern: RegExp) => [...code.matchAll(pattern)].map(([, index]) => strings[Number(index)]);

  if (/\bsystem\b|(?<!\|)\|(?!\|)|@(load|include)/.test(code)) {
    call.note(COMPUTED);
    const commands = [/(?:system ?\(|\|&?) *"(\d+)"/g, /"(\d+)" *\|&? *getline/g].flatMap(stringsAt);
    for (const command of commands) call.runScript(command ?? '');
    if (/system ?\(\$0/.test(code)) call.runScript(call.input);
  }
  for (const path of stringsAt(/\bprintf?\b(?:[^;{}()>\n]|\([^()]*\))*>>? *(?:"(\d+)")?/g)) {
    if (path === undefined) call.note(COMPUTED);
    else call.write(path);
  }
  for (const path of stringsAt(/getline[ \w]*< *"(\d+)"/g)) call.read(path ?? '');
  if (strings.some((text) => text.startsWith('/inet'))) call.note(FETCHES);
  if (/\bENVIRON\b/.test(code)) call.note(SHOWS_SECRETS);
}
