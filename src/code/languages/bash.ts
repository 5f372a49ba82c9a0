import { firstExisting, nearest, resolveFrom } from './imports.ts';
import type { Import, Language, ModuleFiles, ProjectLayout } from './language.ts';
import { declares, pick, select } from './rules.ts';

/** Reads a `source` command. Only the path after the last expansion is known: `lib/a.sh` in `"$DIR/lib/a.sh"`. */
function readImports(statement: string): Import[] {
  const module = /[\w./-]+$/.exec(statement.slice(-300).replace(/["']/g, '').replace(/\$\w+/g, '$'))?.[0];
  return module ? [{ module: module.replace(/^\//, ''), path: [], as: '*' }] : [];
}

const resolve = (module: string, from: string, project: ProjectLayout): ModuleFiles =>
  firstExisting([resolveFrom(from, module)], project) ??
  nearest(project.endingWith(module.replace(/^(\.+\/)+/, '')), from) ??
  'outside';

export const bash: Language = {
  name: 'bash',
  family: 'bash',
  extensions: 'sh bash',
  fileNames: '.bashrc .bash_profile',
  grammar: 'bash',
  // A command's name may hold `-`, `.` and `::`, but a variable's name after `$` may not.
  identifier: /(?<=\$\{?)\w+|\w+(?:(?:[-.]|::)\w+)*/g,
  syntax: {
    declarations: {
      function_definition: declares('function'),
      program: (node) =>
        [...select(node, ':variable_assignment'), ...select(node, ':declaration_command/:variable_assignment')].flatMap(
          (assignment) =>
            declares('constant', { isMinor: true })(assignment).map((declared) => ({
              ...declared,
              extent: assignment,
            })),
        ),
      declaration_command: (node) =>
        node.firstChild?.type === 'local'
          ? select(node, ':variable_assignment/name :variable_name').map((name) => ({ kind: 'local', name }))
          : [],
    },
    prose: 'comment string_content raw_string ansi_c_string heredoc_body',
    interpolations: 'command_substitution simple_expansion expansion',
    imports: { command: (node) => (/^(source|\.)$/.test(pick(node, 'name')?.text ?? '') ? node : undefined) },
  },
  names: {
    // Unrelated scripts often define functions of one name, so only a sourced file is certain.
    reach: 'file',
    accessors: '',
    hiddenReceivers: true,
    bareCalls: true,
  },
  modules: { readImports, resolve, reexportsImports: true },
};
