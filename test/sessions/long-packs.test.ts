import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { formatPack, verifyPack } from '../../src/index.ts';
import { indentedJsonOf } from '../../src/packs/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';

const AWKWARD = ['"messages":[],"packets":[]', 'ends in \\', '\\"{[,:]}', '漢字🙂'.repeat(40), '\n\t'];

describeOnBoth('a pack of several pages', (on) => {
  test('verifies, streams the same bytes that formatPack returns, and is refused after tampering', async () => {
    const { owner, sql } = await setUp({ on });
    const { id } = await owner.sessions.create({ title: AWKWARD[0] });
    const packets = [await owner.context.build({ summary: 'Tea' }), await owner.context.build({ summary: 'Milk' })];
    const message = (_, at) => ({
      role: 'user',
      content: `${at} ${AWKWARD[at % AWKWARD.length]}`,
      usedSources: at % 100 ? [] : [{ type: 'packet', id: packets[(at / 100) % 2].id }],
    });
    for (const length of [300, 699, 1]) await owner.sessions.append(id, Array.from({ length }, message));

    for (const extent of [{}, {}, { last: 501 }]) {
      const pack = await owner.sessions.export(id, extent);
      const text = (await buffer(indentedJsonOf(pack))).toString();
      expect(text).toBe(await formatPack(pack.document));
      expect((await verifyPack(text)).ok).toBe(true);
      expect(pack.bytes).toBe(Buffer.byteLength(JSON.stringify(pack.document)));
      expect(pack.document.counts).toEqual({ messages: extent.last ?? 1000, sources: 2, packets: 2 });
    }
    await sql("update messages set role = 'system' where number = 501");
    await expect(owner.sessions.export(id)).rejects.toMatchObject({ code: 'storage_error' });
  });
});
