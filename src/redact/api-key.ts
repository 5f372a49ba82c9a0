/** A shorter key is a stand-in such as `ollama`, and replacing it would garble ordinary words. */
const MIN_KEY_LENGTH = 8;

/** Removes a known API key from a provider's error. Some providers quote the key that they reject. */
export const hideApiKey = (text: string, key: string): string =>
  key.length >= MIN_KEY_LENGTH ? text.replaceAll(key, '[REDACTED:api-key]') : text;
