import { Lru } from '../../base/index.ts';
import type { HeldSecret } from './known-secrets.ts';

const MAX_SECRETS = 10_000;

/**
 * The secrets that were restored into tool calls, by profile and file. A client may drop the tool result that a secret
 * came from but resend the call that it was restored into, which must still be masked.
 */
export class RestoredSecrets {
  readonly #byFile = new Lru<HeldSecret[]>(MAX_SECRETS);

  inFile(profile: string, file: string): readonly HeldSecret[] {
    return this.#byFile.get(`${profile} ${file}`) ?? [];
  }

  add(profile: string, secret: HeldSecret): void {
    const key = `${profile} ${secret.files[0]}`;
    const others = this.#byFile.get(key)?.filter(({ value }) => value !== secret.value) ?? [];
    this.#byFile.set(key, [...others, secret], others.length + 1);
  }
}
