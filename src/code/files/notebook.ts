import { isRecord } from '../../base/index.ts';

export const isNotebook = (path: string): boolean => path.endsWith('.ipynb');

export const CELL_MARK = /^# %% (?:\[\w+\] )?(cell \d+)$/;

/** Converts a notebook to a script in the "percent" format, without outputs. Returns undefined if it is not valid. */
export function notebookAsScript(json: string): string | undefined {
  let notebook: unknown;
  try {
    notebook = JSON.parse(json);
  } catch {
    return undefined;
  }
  if (!isRecord(notebook) || !Array.isArray(notebook.cells)) return undefined;
  const cells = notebook.cells.filter(isRecord).map(({ cell_type: type, source }, index) => {
    const label = type === 'markdown' || type === 'raw' ? `[${type}] ` : '';
    const text = [source]
      .flat()
      .filter((line) => typeof line === 'string')
      .join('');
    return `# %% ${label}cell ${index + 1}\n${text.replaceAll('\r\n', '\n').toWellFormed().trimEnd()}\n`;
  });
  return cells.join('\n');
}
