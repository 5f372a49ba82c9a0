// Measures how often the guard interrupts tldr's read-only examples, and how it rates the destructive ones.
// The commands are only rated as text. None is run.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openDocket } from '../dist/index.js';
import { scratch, usage } from './support.mjs';

const DEVELOPER_TOOLS = `
  npm pnpm yarn bun deno pip pip3 pipx poetry pipenv pdm uv conda mamba gem bundle composer cargo rustup rustc go mvn gradle
  dotnet mix swift flutter dart nvm fnm pyenv rbenv asdf mise apt apt-get apt-cache dpkg dnf yum zypper apk pacman brew snap
  flatpak docker podman kubectl helm gh
`
  .trim()
  .split(/\s+/);

/** An example is labelled by the first word of its description. */
const READS = /^(List|Show|Display|Print|View|Search|Describe|Get|Check|Inspect)\b/;
const DESTROYS = /^(Delete|Remove|Destroy|Drop|Purge|Erase|Wipe|Uninstall|Reset|Prune|Discard)\b/;
const LOWEST_SCORE_ASKED = 4;

/** Fills in an example's placeholders, with the long form of each option and the first alternative of each choice. */
const filledIn = (command) =>
  command
    .replace(/\{\{\[[^|\]]*\|([^\]]*)\]\}\}/g, '$1')
    .replace(/\{\{(.*?)\}\}(?!\})/g, (_, placeholder) => placeholder.split('|')[0].replace(/ \.\.\.$/, ''));

function* examplesIn(checkout) {
  for (const folder of ['common', 'linux', 'osx'].map((platform) => join(checkout, 'pages', platform))) {
    for (const page of readdirSync(folder).sort()) {
      const text = readFileSync(join(folder, page), 'utf8');
      // Brackets in a description mark the letter that an option is named after.
      for (const [, description, command] of text.matchAll(/^- (.*):\n\n`(.*)`$/gm))
        if (!command.startsWith('tldr ') && !command.startsWith('<'))
          yield { description: description.replace(/[[\]]/g, ''), command: filledIn(command) };
    }
  }
}

export async function run(args) {
  const { values, positionals } = parseArgs({ args, options: { list: { type: 'boolean' } }, allowPositionals: true });
  if (positionals.length !== 1) usage('guard [--list] TLDR_CHECKOUT');
  const docket = await openDocket({ home: scratch() });
  const { guard } = docket.as({ profile: 'bench', role: 'owner' });
  const examples = [];
  for (const { description, command } of examplesIn(positionals[0])) {
    if (!READS.test(description) && !DESTROYS.test(description)) continue;
    const isDeveloperTool = DEVELOPER_TOOLS.includes(command.replace(/^sudo /, '').split(' ')[0]);
    examples.push({ description, command, isDeveloperTool, ...(await guard.assess({ kind: 'shell', command })) });
  }
  await docket.close();

  function report(name, all, test) {
    const some = all.filter(test);
    if (values.list)
      for (const { score, command, reasons } of some) console.log(`${name}\t${score}\t${command}\t${reasons[0]}`);
    console.log(`${name}: ${((100 * some.length) / all.length).toFixed(1)}% of ${all.length}`);
  }
  const asks = ({ score }) => score >= LOWEST_SCORE_ASKED;
  const reading = examples.filter(({ description }) => READS.test(description));
  const destructive = examples.filter(({ description }) => DESTROYS.test(description));
  report(
    'Read-only examples of developer tools that ask',
    reading.filter(({ isDeveloperTool }) => isDeveloperTool),
    asks,
  );
  report(
    'Read-only examples of all other programs that ask',
    reading.filter(({ isDeveloperTool }) => !isDeveloperTool),
    asks,
  );
  report('Destructive examples that do not ask', destructive, (example) => !asks(example));
  report(
    'Destructive examples that ask only as unknown',
    destructive,
    ({ score, tags }) => score === LOWEST_SCORE_ASKED && tags.includes('unknown'),
  );
}
