import { isUtf8 } from 'node:buffer';
import { DocketError, decodeAs, detectEncoding, plural, readBytes } from '../../../base/index.ts';
import { withClient } from '../client.ts';
import { readStdinBytes } from '../input.ts';
import { type GlobalOptions, tell, toJson } from '../output.ts';

export async function redactInput(options: GlobalOptions, file = '-'): Promise<void> {
  const bytes = file === '-' ? await readStdinBytes() : readBytes(file);
  // A log with a stray NUL is still text.
  const encoding = detectEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : undefined);
  if (!encoding) {
    throw new DocketError(
      'invalid_input',
      `Cannot redact ${file === '-' ? 'stdin' : file}: it holds binary data, not text`,
    );
  }
  const result = await withClient(options, ({ context }) =>
    context.redact(decodeAs(bytes, encoding), { project: '.' }),
  );
  process.stdout.write(options.json ? toJson(result) : result.text);
  const secrets = new Set(result.findings.map(({ fingerprint }) => fingerprint)).size;
  if (secrets > 0) tell(`${plural(secrets, 'secret')} masked`);
}
