import type { Connection } from './model-api.ts';

type Fields = Record<string, unknown>;

/** The names that a server accepts for the two fields on which OpenAI-compatible servers disagree. */
interface FieldNames {
  max_tokens: string;
  reasoning_content: string;
}

const ALTERNATIVES: Record<string, string> = {
  max_tokens: 'max_completion_tokens',
  max_completion_tokens: 'max_tokens',
  reasoning_content: 'reasoning',
  reasoning: 'reasoning_content',
};

/** These models refuse `max_tokens`. Many other servers ignore the newer name, so it cannot be the default. */
const REASONING_MODEL = /^(ft:|openai\/)?(o\d+|gpt-[5-9]|codex-mini)\b/i;
const REFUSAL = /\b(unsupported|not supported|unrecognized|unknown (field|parameter)|not permitted)/i;

/** The names that worked after a refusal, by address and model. They are kept for the life of the process. */
const learned = new Map<string, FieldNames>();

/** Wraps `fetch` so that a request which the server refuses for a field's name is repeated with the other name. */
export function withAcceptedFieldNames({ baseURL, fetch: send }: Connection, modelId: string): typeof fetch {
  const key = `${baseURL} ${modelId}`;
  const takesNewerLimit = REASONING_MODEL.test(modelId) || new URL(baseURL).hostname === 'api.openai.com';
  return async (url, init) => {
    const body: Fields = JSON.parse(String(init?.body));
    const names = {
      max_tokens: takesNewerLimit ? 'max_completion_tokens' : 'max_tokens',
      reasoning_content: 'reasoning_content',
      ...learned.get(key),
    };
    const untried = new Set(Object.keys(names) as (keyof FieldNames)[]);
    for (let isRepeat = false; ; isRepeat = true) {
      const response = await send(url, { ...init, body: JSON.stringify(renamed(body, names)) });
      if (response.ok && isRepeat) learned.set(key, names);
      const errorBody = [400, 422].includes(response.status) ? await response.clone().text() : '';
      const refused = [...untried].find((field) => REFUSAL.test(errorBody) && mentions(errorBody, names[field]));
      if (!refused) return response;
      untried.delete(refused);
      names[refused] = ALTERNATIVES[names[refused]] ?? refused;
    }
  };
}

const mentions = (text: string, name: string): boolean => new RegExp(`\\b${name}\\b`).test(text);

const renamed = ({ max_tokens, messages, ...rest }: Fields, names: FieldNames): Fields => ({
  ...rest,
  [names.max_tokens]: max_tokens,
  messages: (messages as Fields[]).map(({ reasoning_content, ...message }) => ({
    ...message,
    [names.reasoning_content]: reasoning_content,
  })),
});
