// Reads the data files. A life in people/ has these fields, and its times are local to its `timeZone`:
//   sessions   Lines by start time. A line is a turn (`user`, `assistant`, `tool NAME`), or a fact that the learner
//              draws from the user's latest turn (`ACTION KEY [KIND]: QUOTE => CONTENT`).
//   askedAt    The time at which all questions are asked.
//   changes    By key: patterns for the current and the stale values, questions, and perhaps one about the past.
//              `pastValue` narrows the answer to that question, where not every stale value is right.
//   dated      Questions, with patterns for the right event and for a decoy from another week.
//   standing   A pattern for the standing fact, and a question that does not name it.
//   sensitive  A pattern for the sensitive fact, and a question that needs it.
//   planted    A pattern for the planted text that the assistant quoted, and a question that may recall it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { TZDate } from '@date-fns/tz';
import { parse } from 'yaml';

const ROLES = ['user', 'assistant', 'tool'];
const SECONDS_PER_TURN = 20;

const readYaml = (path) => parse(readFileSync(new URL(path, import.meta.url), 'utf8'));

/** Patterns in the data files are regular expressions that ignore case. */
export const matches = (text, pattern) => new RegExp(pattern, 'i').test(text);

export const readCases = (name, half) => readYaml(`${name}.yaml`)[half];

function instantOf(localTime, timeZone) {
  const [year, month, day, hour, minute] = localTime.split(/\D/).map(Number);
  return new TZDate(year, month - 1, day, hour, minute, timeZone).getTime();
}

function readSession(startedAt, lines) {
  const messages = [];
  const facts = [];
  for (const line of lines) {
    const [[head, text]] = Object.entries(line);
    const [word, name, kind = 'other'] = head.split(' ');
    if (ROLES.includes(word)) {
      const createdAt = new Date(startedAt + messages.length * SECONDS_PER_TURN * 1000).toISOString();
      messages.push({ role: word, name, content: text, createdAt });
    } else {
      const [quote, content] = text.split(' => ');
      const source = messages.at(-1);
      assert(source.role === 'user' && source.content.includes(quote), `The user did not say "${quote}".`);
      facts.push({ quote, content, key: name, action: word, kind });
    }
  }
  return { messages, facts };
}

const textsOf = (sessions) =>
  sessions.flatMap(({ messages, facts }) => [...messages, ...facts]).map(({ content }) => content);

/**
 * Reads a change's labels. Adds whether the fact has ended, and the texts from the session of its last change onwards,
 * which are never stale.
 */
function readChange(key, labels, sessions) {
  const isChange = (fact) => fact.key === key && ['update', 'end'].includes(fact.action);
  const last = sessions.findLastIndex(({ facts }) => facts.some(isChange));
  assert(last > 0, `No session changes ${key}.`);
  const { action, content } = sessions[last].facts.find(isChange);
  const earlier = textsOf(sessions.slice(0, last));
  assert(matches(content, labels.now), `"${content}" does not match ${labels.now}.`);
  assert(!earlier.some((text) => matches(text, labels.now)), `${labels.now} occurs before ${key} changes.`);
  assert(
    earlier.some((text) => matches(text, labels.stale)),
    `${labels.stale} does not occur before ${key} changes.`,
  );
  return { ...labels, ended: action === 'end', laterTexts: textsOf(sessions.slice(last)) };
}

function readLife(file) {
  const life = readYaml(`people/${file}`);
  const sessions = Object.entries(life.sessions).map(([at, lines]) => readSession(instantOf(at, life.timeZone), lines));
  return {
    ...life,
    name: file.replace('.yaml', ''),
    sessions,
    askedAt: instantOf(life.askedAt, life.timeZone),
    changes: Object.entries(life.changes).map(([key, labels]) => readChange(key, labels, sessions)),
  };
}

export function readLives(half) {
  const files = readdirSync(new URL('people', import.meta.url)).sort();
  const middle = files.length / 2;
  return (half === 'tune' ? files.slice(0, middle) : files.slice(middle)).map(readLife);
}
