import type { SyntaxNode } from '../../base/index.ts';
import type { Declared, Language, Span } from './language.ts';
import { pick, select } from './rules.ts';

const firstLetters = ({ startIndex }: Span, count: number): Span => ({ startIndex, endIndex: startIndex + count });

/** Reads a block, and names it as Terraform does: `var.region`, `local.tags`, `aws_vpc.main`, `data.aws_ami.base`. */
function block(node: SyntaxNode): Declared[] {
  const [keyword, body] = [pick(node, ':identifier'), pick(node, ':block_start')];
  if (!keyword) return [];
  if (keyword.text === 'locals') {
    const qualifiers = [firstLetters(keyword, 'local'.length)];
    return select(node, ':body/:attribute').flatMap((attribute): Declared[] => {
      const name = pick(attribute, ':identifier');
      return name ? [{ kind: 'constant', name, qualifiers, extent: attribute }] : [];
    });
  }
  const prefix = keyword.text === 'variable' ? firstLetters(keyword, 'var'.length) : keyword;
  const names = [...(keyword.text === 'resource' ? [] : [prefix]), ...select(node, ':string_lit/:template_literal')];
  const name = names.pop();
  return name ? [{ kind: 'block', name, qualifiers: names, body }] : [];
}

export const hcl: Language = {
  name: 'hcl',
  family: 'hcl',
  extensions: 'hcl tf tfvars',
  grammar: 'hcl',
  identifier: /[\w\u00c0-\uffff][\w\u00c0-\uffff-]*/g,
  syntax: {
    declarations: {
      config_file: (node) =>
        select(node, ':body/:block').flatMap((top) => block(top).map((declared) => ({ extent: top, ...declared }))),
    },
    prose: 'comment template_literal',
    keys: { attribute: ':identifier', block: ':identifier' },
  },
  names: { reach: 'folder', accessors: '.', bareCalls: true },
};
