import { type Execution, RatedCall, type ShellScope, subshellOf } from '../call.ts';
import { assignVariable } from '../commands/variables.ts';
import { derivedFrom, UNKNOWN } from '../values.ts';
import { COMPUTED, NOT_KNOWN, REMOTE_SHELL, verdict } from '../verdicts.ts';
import { expandWhole, expandWord, type Substitute } from './expand.ts';
import type { Redirect, ShellStep, ShellWord } from './steps.ts';

/** Rates an execution, and returns what is known of its output. */
export type Perform = (execution: Execution, scope: ShellScope) => Promise<string>;

const FORK_BOMB = verdict(10, 'starts copies of itself without end', 'system', 'processes');
const MAX_ITERATIONS = 40;
const SUBSCRIPT_WITH_COMMAND = /\w\[[^\]]{0,80}(\$\(|`)/;

export function setParameters(scope: ShellScope, parameters: readonly string[]): void {
  for (const [at, value] of parameters.slice(0, 10).entries()) scope.variables.set(String(at), value);
  for (const name of ['@', '*']) scope.variables.set(name, parameters.slice(1).join(' '));
}

/** Walks through a script as the shell would, and returns what is known of its output. */
export async function walk(step: ShellStep, scope: ShellScope, input: string, perform: Perform): Promise<string> {
  if (!scope.analysis.spend(20)) return UNKNOWN;
  const substitute = substitutionsIn(scope, input, perform);
  let output = '';
  switch (step.kind) {
    case 'sequence':
    case 'subshell': {
      const inner = step.kind === 'subshell' ? subshellOf(scope) : scope;
      for (const each of step.steps) output += await walk(each, inner, input, perform);
      return output;
    }
    case 'pipeline':
      output = input;
      for (const each of step.steps) {
        output = await walk(each, step.steps.length > 1 ? subshellOf(scope) : scope, output, perform);
      }
      return output;
    case 'loop': {
      const values = await expandAll(step.values, scope, substitute);
      const iterations = values.length > 0 ? values.slice(0, MAX_ITERATIONS) : [UNKNOWN];
      if (values.length > MAX_ITERATIONS) scope.analysis.note('A long loop', COMPUTED);
      for (const value of iterations) {
        assignVariable(new RatedCall('for', scope), step.variable, value);
        output += await walk(step.body, scope, input, perform);
      }
      return output;
    }
    case 'function':
      scope.functions.set(step.name, { body: step.body, forks: step.forks, isRunning: false });
      // The function is rated now, because a persistent shell can call it in a later action.
      await callFunction([step.name, UNKNOWN], subshellOf(scope), '', perform);
      return '';
    case 'expansion': {
      const words = await expandAll(step.words, scope, substitute);
      if (words.some((word) => SUBSCRIPT_WITH_COMMAND.test(word))) scope.analysis.note('A subscript', COMPUTED);
      return '';
    }
    case 'redirected':
      return redirecting(step.redirects, scope, input, perform, (fed) => walk(step.body, scope, fed, perform));
    case 'command':
      return redirecting(step.redirects, scope, input, perform, (fed) => runWords(step.words, scope, fed, perform));
  }
}

function substitutionsIn(scope: ShellScope, input: string, perform: Perform): Substitute {
  return async (part) => {
    const output = await perform({ kind: 'script', text: part.script, input }, scope);
    if (part.kind === 'substitution') return output.trimEnd();
    const path = `/dev/fd/${scope.analysis.contents.size + 10}`;
    scope.analysis.contents.set(path, output);
    return path;
  };
}

async function expandAll(words: ShellWord[], scope: ShellScope, substitute: Substitute): Promise<string[]> {
  const expanded: string[][] = [];
  for (const word of words) expanded.push(await expandWord(word, scope, substitute));
  return expanded.flat();
}

const isAssignment = ([first]: ShellWord): boolean =>
  first?.kind === 'text' && !first.quoted && /^[A-Za-z_]\w*(\[\w*\])?\+?=/.test(first.text);

async function runWords(words: ShellWord[], scope: ShellScope, input: string, perform: Perform): Promise<string> {
  const substitute = substitutionsIn(scope, input, perform);
  const nameAt = words.findIndex((word) => !isAssignment(word));
  const command = nameAt < 0 ? [] : words.slice(nameAt);
  const expanded = await expandAll(command, scope, substitute);

  const prefixes = nameAt < 0 ? words : words.slice(0, nameAt);
  const inner = prefixes.length > 0 && command.length > 0 ? subshellOf(scope) : scope;
  for (const prefix of prefixes) {
    const assignment = await expandWhole(prefix, inner, substitute);
    const [head = '', name = '', adds] = /^(\w+)[^=+]*(\+)?=/.exec(assignment) ?? [];
    const call = new RatedCall(`Setting ${name}`, inner);
    assignVariable(call, name, (adds ? (inner.variables.get(name) ?? UNKNOWN) : '') + assignment.slice(head.length));
    for (const execution of call.executions) await perform(execution, inner);
    if (SUBSCRIPT_WITH_COMMAND.test(assignment)) call.note(COMPUTED);
  }

  if (command[0]?.some((part) => part.kind !== 'text')) scope.analysis.note('The command', COMPUTED);
  const [name] = expanded;
  if (name === undefined) return '';
  if (inner.functions.has(name)) return callFunction(expanded, inner, input, perform);
  // Prefix assignments last for one command, but the effects of `read`, `cd` and `export` stay in the shell.
  const staysInShell = ['read', 'cd', 'export'].includes(name);
  return perform({ kind: 'command', words: expanded, input }, staysInShell ? scope : inner);
}

async function callFunction(words: string[], scope: ShellScope, input: string, perform: Perform): Promise<string> {
  const [name = ''] = words;
  const called = scope.functions.get(name);
  if (!called || called.isRunning) {
    scope.analysis.note(`The function ${name}`, called?.forks ? FORK_BOMB : NOT_KNOWN);
    return UNKNOWN;
  }
  // The definition may be in a branch that is not taken, so the command of the same name is rated too.
  await scope.analysis.withRevisedFindings(
    () => perform({ kind: 'command', words, input }, subshellOf(scope)),
    (found) => found.filter(({ description }) => description !== NOT_KNOWN.description),
  );
  setParameters(scope, words);
  called.isRunning = true;
  const output = await walk(called.body, scope, input, perform);
  called.isRunning = false;
  return output;
}

async function redirecting(
  redirects: Redirect[],
  scope: ShellScope,
  input: string,
  perform: Perform,
  run: (input: string) => Promise<string>,
): Promise<string> {
  const substitute = substitutionsIn(scope, input, perform);
  const call = new RatedCall('A redirection', { ...scope });
  const outputs: { operator: string; path: string }[] = [];
  const consumers: string[] = [];
  let fed = input;
  for (const { operator, target } of redirects) {
    const [only] = target;
    if (only?.kind === 'process' && only.direction === '>') consumers.push(only.script);
    else if (operator.endsWith('<<<')) fed = await expandWhole(target, scope, substitute);
    else {
      for (const path of await expandWord(target, scope, substitute)) {
        if (operator.endsWith('&') && /^(\d+-?|-)$/.test(path)) continue;
        if (operator.includes('<')) fed = call.read(path);
        if (operator.includes('>')) outputs.push({ operator, path });
        if (/^\/dev\/(tcp|udp)\//.test(path) && /&|<>/.test(operator)) call.note(REMOTE_SHELL);
      }
    }
  }

  const output = await run(fed);
  for (const text of consumers) await perform({ kind: 'script', text, input: output }, scope);
  let shown = redirects.length > 0 && output === '' && fed !== input ? derivedFrom([fed]) : output;
  for (const { operator, path } of outputs) {
    const takesOutput = /^[1&]?>/.test(operator);
    call.write(path, takesOutput ? output : UNKNOWN, /(>>|<>)$/.test(operator) ? 'append' : 'replace');
    if (takesOutput && !path.startsWith('/dev/')) shown = '';
  }
  for (const execution of call.executions) await perform(execution, scope);
  return shown;
}
