// Measures whether the time and memory of an export grow faster than the size of the pack.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openDocket } from '../dist/index.js';
import { CLI, timed } from './processes.mjs';
import { scratch } from './support.mjs';

const BATCH = 5000;

export async function run(args) {
  for (const size of args.length > 0 ? args.map(Number) : [10_000, 100_000]) {
    const [home, out] = [scratch(), scratch()];
    const docket = await openDocket({ home });
    const { sessions } = docket.as({ profile: 'default', role: 'owner' });
    const { id } = await sessions.create();
    for (let done = 0; done < size; done += BATCH) {
      const message = (_, at) => ({
        role: at % 2 ? 'assistant' : 'user',
        content: `This is message ${done + at} of a long talk. `.repeat(5),
      });
      await sessions.append(id, Array.from({ length: Math.min(BATCH, size - done) }, message));
    }
    await docket.close();
    // The full export runs before any pack exists, because a pack is one large record and would set the peak memory.
    const whole = timed(CLI, ['export', scratch(), '--home', home]);
    const exported = timed(CLI, ['session', 'export', id, '--out', out, '--home', home]);
    const file = join(out, readdirSync(out)[0]);
    const figures = ({ seconds, megabytes }) => `${seconds.toFixed(1)} s, peak ${megabytes.toFixed(0)} MB`;
    console.log(`${size} messages, docket export: ${figures(whole)}`);
    console.log(
      `${size} messages, ${(statSync(file).size / 1e6).toFixed(1)} MB: export ${figures(exported)}; verify ${figures(timed(CLI, ['verify', file]))}`,
    );
  }
}
