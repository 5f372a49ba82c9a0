import type { ToolOperation } from './operation.ts';

/**
 * Lists the files that a patch changes, with the lines that it adds. The patch may be in the `apply_patch` format or a
 * unified diff.
 */
export function readPatch(patch: string): Extract<ToolOperation, { kind: 'file' }>[] {
  const files: { path: string; isDeleted: boolean; added: string[] }[] = [];
  let before = '';
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, named] = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)/.exec(line) ?? [];
    const after = before.startsWith('--- ') ? /^\+\+\+ (?:b\/)?([^\t]+)/.exec(line)?.[1] : undefined;
    if (named) files.push({ path: named.trim(), isDeleted: verb === 'Delete File', added: [] });
    else if (after) {
      const isDeleted = after === '/dev/null';
      files.push({ path: isDeleted ? before.replace(/^--- (a\/)?|\t.*/g, '') : after, isDeleted, added: [] });
    } else if (line.startsWith('+')) files.at(-1)?.added.push(line.slice(1));
    before = line;
  }
  return files.map(({ path, isDeleted, added }) =>
    isDeleted
      ? { kind: 'file', access: 'delete', path }
      : { kind: 'file', access: 'write', path, content: added.join('\n') },
  );
}
