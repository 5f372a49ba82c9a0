import { DocketError, o200k } from '../../base/index.ts';
import { languageOf, type ProjectFiles, type SourceFile } from '../../code/index.ts';
import type { Candidate, Source } from '../../context/index.ts';

export interface Excerpt {
  file: SourceFile;
  start: number;
  end: number;
  reason: string;
  /** The fraction of the token budget that the excerpt may take. A longer excerpt loses its last lines. */
  share: number;
  required?: boolean;
}

/**
 * Creates a source that offers exactly these lines, so that a packet holds what one change needs without any search.
 */
export const excerptSource = (
  { redact, rules }: ProjectFiles,
  excerpts: readonly Excerpt[],
  section = 'code',
): Source => ({
  name: 'excerpts',
  async offer({ task }) {
    const candidates = excerpts.flatMap(({ file, start, end, reason, share, required }, at): Candidate[] => {
      const { path } = file;
      const localOnly = rules.isLocalOnly(path);
      if (required && localOnly && !task.local)
        throw new DocketError('remote_not_allowed', `Config keeps ${path} on this machine`, {
          hint: 'Use a local model, without --remote.',
        });
      const lines = linesWithin(file.maskedLines(redact).slice(start - 1, end), task.maxTokens * share);
      if (lines.length === 0 && !required) return [];
      const endLine = start + lines.length - 1;
      return [
        {
          kind: 'code',
          heading: `${path}:${start}-${endLine}${endLine < Math.min(end, file.lines.length) ? ' (its start)' : ''}`,
          language: languageOf(path),
          text: lines.filter((line) => line !== undefined).join('\n'),
          trust: 'agent',
          score: 1 - at / 10,
          reason,
          required,
          localOnly,
          origin: { path, startLine: start, endLine },
          references: [`file:${path}`],
          group: { key: path, position: start },
        },
      ];
    });
    return { section, candidates };
  },
});

function linesWithin<Line extends string | undefined>(lines: readonly Line[], maxTokens: number): Line[] {
  let tokens = 0;
  const over = lines.findIndex((line) => {
    tokens += o200k.count(`${line ?? ''}\n`);
    return tokens > maxTokens;
  });
  return lines.slice(0, over < 0 ? undefined : Math.max(1, over));
}
