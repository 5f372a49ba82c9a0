import { fileURLToPath } from 'node:url';
import { beforeAll, describe } from 'vitest';
import { createPgvector, HAS_PGVECTOR, postgres, sqlite } from './databases.ts';
import { loopback } from './loopback.ts';

/** The config for the real default models, which are downloaded once and kept between runs. */
export const LOCAL = {
  semantic: true,
  threads: 1,
  downloads: fileURLToPath(new URL('../../.cache/models', import.meta.url)),
};

export function describeWithVectors(title, suite) {
  describe(`${title} with sqlite-vec`, () => suite(sqlite));
  describe.skipIf(!HAS_PGVECTOR)(`${title} with pgvector`, () => {
    beforeAll(createPgvector);
    suite(postgres);
  });
}

const TOPICS = [/kayak|boat/i, /violin|music/i, /salary|pay\b/i];

function vectorOf(text) {
  const topics = TOPICS.map((topic) => Number(topic.test(text)));
  return [...topics, Number(!topics.includes(1))];
}

/**
 * Starts an embeddings endpoint that distinguishes three topics. `intercept` runs first, and may send its own response.
 */
export async function scriptedEndpoint(settings = {}, intercept = () => {}) {
  const { url, requests } = await loopback(async (request, response, count) => {
    const { input } = JSON.parse(request.body);
    await intercept(response, input, count);
    if (response.writableEnded) return;
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  return {
    requests,
    sent: () => requests.flatMap(({ body }) => JSON.parse(body).input),
    retrieval: { semantic: true, reranker: false, endpoint: { baseUrl: `${url}/v1`, model: 'topics', ...settings } },
  };
}
