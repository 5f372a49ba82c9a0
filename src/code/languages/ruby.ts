import type { SyntaxNode } from '../../base/index.ts';
import type { DeclarationRule, Declared, Language } from './language.ts';
import { binds, declares, forTypes, pick, select } from './rules.ts';

const calledName = (call: SyntaxNode): string => (pick(call, 'receiver') ? '' : (pick(call, 'method')?.text ?? ''));

/** Builds the rule for a class or module. Modules that are mixed in count as bases. */
const typeDeclaration =
  (kind: Declared['kind']): DeclarationRule =>
  (node) => {
    const mixins = select(node, 'body/:call')
      .filter((call) => /^(include|extend|prepend)$/.test(calledName(call)))
      .flatMap((call) => select(call, 'arguments/*'));
    return declares(kind)(node).map((declared) => ({
      ...declared,
      bases: [...mixins, ...select(node, 'superclass/*')],
    }));
  };

function assignment(node: SyntaxNode): Declared[] {
  const [name, value] = [pick(node, 'left'), pick(node, 'right')];
  if (name?.type === 'constant') return [{ kind: 'constant', name, value, isMinor: true }];
  if (name?.type === 'instance_variable') return [{ kind: 'field', name, value, isOnSelf: true }];
  return name?.type === 'identifier' || name?.type === 'left_assignment_list'
    ? binds('local', 'left', { value: 'right' })(node)
    : [];
}

const attributes = (call: SyntaxNode): Declared[] =>
  /^attr_(reader|writer|accessor)$/.test(calledName(call))
    ? select(call, 'arguments/:simple_symbol').map((name) => ({ kind: 'field', name }))
    : [];

export const ruby: Language = {
  name: 'ruby',
  family: 'ruby',
  extensions: 'rb rake gemspec ru',
  fileNames: 'Rakefile Gemfile',
  grammar: 'ruby',
  checksEdits: true,
  identifier: /@{0,2}[\w\u00c0-\uffff]+(?:[?!](?!=))?/g,
  syntax: {
    declarations: {
      ...forTypes('method singleton_method', (node: SyntaxNode) =>
        declares(pick(node, 'name')?.text === 'initialize' ? 'constructor' : 'function')(node),
      ),
      ...forTypes('assignment operator_assignment', assignment),
      ...forTypes('method_parameters block_parameters lambda_parameters', binds('parameter', ':identifier')),
      ...forTypes(
        'optional_parameter keyword_parameter splat_parameter hash_splat_parameter block_parameter',
        declares('parameter'),
      ),
      class: typeDeclaration('class'),
      module: typeDeclaration('module'),
      call: attributes,
    },
    scopes: 'block do_block lambda',
    prose: 'comment string_content heredoc_content hash_key_symbol simple_symbol uninterpreted',
  },
  names: {
    reach: 'project',
    accessors: '. &. ::',
    self: 'self',
    implicitSelf: true,
    implicitValues: /^(it|_\d)$/,
    hiddenReceivers: true,
    openTypes: true,
    hasRootScope: true,
    bareCalls: true,
    passThrough: 'new dup clone freeze',
    definitionHint: /\b(class|module|def|attr_\w+)\s|^\s*$/,
  },
};
