import type { RatedCall } from '../call.ts';
import { replaceMarks } from '../values.ts';
import { verdict } from '../verdicts.ts';

const LOADS_CODE = verdict(7, 'makes programs load other code', 'runs-code');
const REDIRECTS = verdict(5, 'changes which programs or settings are used', 'runs-code');

const LOADERS = /^(LD_(PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|BASH_ENV|PROMPT_COMMAND|PS[0-4]|PYTHONSTARTUP|PERL5OPT)$/;
const SEARCH_PATHS = /^(PATH|CDPATH|HOME|SHELL|SHELLOPTS|ZDOTDIR|XDG_CONFIG_HOME|DOCKET_HOME|RIPGREP_CONFIG_PATH)$/;
const SETTINGS = /^(LD_|DYLD_|GIT_(CONFIG|EXEC_PATH|DIR|TEMPLATE)|npm_config_|TAR_OPTIONS$|RUBYOPT$)/;
const PROXY = /^(https?|all)_proxy$/i;
const COMMANDS =
  /^(\w*PAGER|\w*EDITOR|VISUAL|BROWSER|LESSOPEN|LESSCLOSE|\w+_ASKPASS|GIT_(SSH|\w+_COMMAND|EXTERNAL_DIFF))$/;

export function assignVariable(call: RatedCall, name: string, value: string): void {
  const preloads = name === 'NODE_OPTIONS' && /(^|\s)(-r|--(require|import|(experimental-)?loader))/.test(value);
  if (LOADERS.test(name) || preloads) call.note(LOADS_CODE);
  else if ([SEARCH_PATHS, SETTINGS, PROXY].some((pattern) => pattern.test(name))) call.note(REDIRECTS);
  else if (COMMANDS.test(name)) call.runScript(value.replace(/^\|+/, ''));
  call.scope.variables.set(name, value);
}

/** Applies a word of the form `NAME=value`. Other words are ignored. */
export function assignSetting(call: RatedCall, setting: string): void {
  const [name = '', value] = setting.split(/=(.*)/s);
  if (value !== undefined) assignVariable(call, replaceMarks(name, ''), value);
}
