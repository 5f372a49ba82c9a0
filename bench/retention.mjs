// Measures whether the time of one retention run over all profiles is proportional to their number.
import { openDocket } from '../dist/index.js';
import { scratch } from './support.mjs';

const DAY = 86_400_000;
const MESSAGES = 50;

export async function run(args) {
  for (const count of args.length > 0 ? args.map(Number) : [25, 50, 100, 200]) {
    const clock = { time: Date.parse('2030-01-01T00:00:00Z'), now: () => clock.time };
    const docket = await openDocket({ home: scratch(), clock, config: { retention: { sessionDays: 30 } } });
    // Each profile gets one session that is past the retention period, and one that is not.
    for (const age of ['old', 'new']) {
      for (let profile = 0; profile < count; profile++) {
        const { sessions } = docket.as({ profile: `user-${profile}`, role: 'owner' });
        const message = (_, at) => ({ role: 'user', content: `This is ${age} message ${at} of a talk. `.repeat(5) });
        await sessions.append((await sessions.create()).id, Array.from({ length: MESSAGES }, message));
      }
      clock.time += 20 * DAY;
    }
    const stop = new AbortController();
    const before = process.cpuUsage();
    let done = 0;
    await docket.scheduleJobs({
      signal: stop.signal,
      onError: (error) => console.error(error),
      onReceipt({ job, summary }) {
        if (job !== 'retention') return;
        if (!summary.startsWith('1 session')) throw new Error(summary);
        if (++done === count) stop.abort();
      },
    });
    const { user, system } = process.cpuUsage(before);
    console.log(`${count} profiles: ${((user + system) / 1e6).toFixed(1)} s of CPU time`);
    await docket.close();
  }
}
