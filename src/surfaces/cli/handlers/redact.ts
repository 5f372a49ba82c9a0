import { isUtf8 } from 'node:buffer';
import { DocketError, decodeAs, decodingNote, detectEncoding, plural, readBytes } from '../../../base/index.ts';
import { withClient } from '../client.ts';
import { readStdinBytes } from '../input.ts';
import { type GlobalOptions, printStatus, toJson } from '../output.ts';

export async function redactInput(options: GlobalOptions, file = '-'): Promise<void> {
  const name = file === '-' ? 'stdin' : file;
  const bytes = file === '-' ? await readStdinBytes() : readBytes(file);
  // Valid UTF-8 is accepted even if it looks binary, because a log with a stray NUL is still text.
  const encoding = detectEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : undefined);
  if (!encoding) throw new DocketError('invalid_input', `Cannot redact ${name}: it holds binary data, not text`);
  const text = decodeAs(bytes, encoding);
  const result = await withClient(options, ({ context }) => context.redact(text, { project: '.' }));
  const note = decodingNote(bytes, encoding, text);
  if (note) printStatus(`${name} ${note}`);
  process.stdout.write(options.json ? toJson(result) : result.text);
  const secrets = new Set(result.findings.map(({ fingerprint }) => fingerprint)).size;
  if (secrets > 0) printStatus(`${plural(secrets, 'secret')} masked`);
}
