// Reads the examples that other secret scanners are meant to detect, from a checkout of each scanner.
// An example is `{ set, rule, text, spans }`, where the spans are the offsets of the secret or of its parts.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import RandExp from 'randexp';
import { RE2JS } from 're2js';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { seededRandom } from '../support.mjs';
import { Constants, parseFile, partsOf } from './constants.mjs';

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => pattern.test(path) && !path.includes('node_modules'))
    .sort()
    .map((path) => join(folder, path));

const spanOf = (text, secret) => [text.indexOf(secret), text.indexOf(secret) + secret.length];

/** Returns the fields of a Go struct literal, keyed by name. */
const fieldsOf = (literal) =>
  Object.fromEntries(partsOf(literal).map((element) => [partsOf(element)[0]?.text, partsOf(element)[1]]));

/** Returns replacements for the helpers with which gitleaks builds most examples from a random secret and templates. */
function gitleaksFunctions(folder, generated) {
  const random = seededRandom('gitleaks');
  const helpers = (file) => parseFile(join(folder, file)).descendantsOfType('function_declaration');
  const stringsIn = (node) =>
    node
      .descendantsOfType(['raw_string_literal', 'interpreted_string_literal'])
      .map((one) => new Constants().valueOf(one));
  const nameOf = (helper) => helper.childForFieldName('name').text;
  const templatesOf = (name) => stringsIn(helpers('generate.go').find((helper) => nameOf(helper) === name));
  const templates = templatesOf('GenerateSampleSecrets').filter((text) => text.includes('{s}') && text !== '{s}');
  const [single] = templatesOf('GenerateSampleSecret');
  const alphabets = helpers('patterns.go').map((helper) => [
    nameOf(helper),
    (size) => stringsIn(helper)[0].replace('%s', size),
  ]);
  return {
    ...Object.fromEntries(alphabets),
    NewSecret(pattern) {
      const generator = new RandExp(pattern.replaceAll('(?i)', '').replaceAll('(?i:', '(?:'));
      generator.max = 1;
      generator.randInt = (from, to) => from + Math.floor(random() * (to - from + 1));
      const secret = generator.gen();
      generated.push(secret);
      return secret;
    },
    GenerateSampleSecret: (...values) => single.replace(/%s/g, () => values.shift()),
    GenerateSampleSecrets: (name, secret) =>
      templates.map((text) =>
        text.replace(/\{([iIs])\}/g, (_, key) => ({ i: name, I: name.toUpperCase(), s: secret })[key]),
      ),
  };
}

function* gitleaks(checkout) {
  const { rules } = parseToml(readFileSync(join(checkout, 'config/gitleaks.toml'), 'utf8'));
  const generated = [];
  const functions = gitleaksFunctions(join(checkout, 'cmd/generate/config/utils'), generated);
  for (const file of filesIn(join(checkout, 'cmd/generate/config/rules'), /\.go$/)) {
    for (const definition of parseFile(file).descendantsOfType('function_declaration')) {
      const rule = rules.find(({ id }) => id === /RuleID: +"(.*?)"/.exec(definition.text)?.[1]);
      const validation = definition
        .descendantsOfType('call_expression')
        .find(({ text }) => text.startsWith('utils.Validate'));
      if (!rule?.regex || !validation) continue;
      generated.length = 0;
      const pattern = RE2JS.compile(rule.regex);
      const texts = new Constants(functions).readAssignments(definition).valueOf(partsOf(partsOf(validation)[1])[1]);
      for (const text of texts ?? [undefined]) {
        // The rule's own expression is used only to locate the secret in the example.
        const match = text && pattern.matcher(text);
        if (!match?.find()) {
          yield { set: 'gitleaks', isUnread: true };
          continue;
        }
        const groups = Array.from({ length: match.groupCount() }, (_, at) => at + 1);
        const group = rule.secretGroup ?? groups.find((at) => match.group(at)?.length >= 8) ?? 0;
        const set = generated.some((secret) => text.includes(secret)) ? 'gitleaks, generated' : 'gitleaks, literal';
        yield { set, rule: rule.id, text, spans: [[match.start(group), match.end(group)]] };
      }
    }
  }
}

/** Finds the parts of a credential in the input. trufflehog reports a credential of several parts as one string. */
function partsIn(text, reported) {
  const spans = [];
  for (let start = 0; start < reported.length; ) {
    let end = start + 1;
    while (end < reported.length && text.includes(reported.slice(start, end + 1))) end++;
    if (end - start >= 8) spans.push(spanOf(text, reported.slice(start, end)));
    start = end;
  }
  return spans;
}

function* trufflehog(checkout) {
  for (const file of filesIn(join(checkout, 'pkg/detectors'), /\/.*(?<!integration)_test\.go$/)) {
    const root = parseFile(file);
    const constants = new Constants().readAssignments(root);
    for (const { input, want } of root.descendantsOfType('literal_value').map(fieldsOf)) {
      const reported = input && constants.valueOf(want);
      if (!Array.isArray(reported)) continue;
      const text = constants.valueOf(input);
      for (const secret of new Set(reported)) {
        const spans = typeof text === 'string' && typeof secret === 'string' ? partsIn(text, secret) : [];
        yield { set: 'trufflehog', rule: basename(file, '_test.go'), text, spans, isUnread: spans.length === 0 };
      }
    }
    root.tree.delete();
  }
}

/** These rules look for something other than a secret, or only test secretlint itself. */
const OTHER_RULES = /-rule-(example|filter-|internal-|no-dotenv|no-homedir|pattern|preset-)/;

function* secretlint(checkout) {
  for (const file of filesIn(join(checkout, 'packages/@secretlint'), /^secretlint-rule-.*\/output\.json$/)) {
    if (OTHER_RULES.test(file)) continue;
    const { messages, sourceContent: text, sourceContentType } = JSON.parse(readFileSync(file, 'utf8'));
    for (const { range } of sourceContentType === 'text' ? messages : [])
      yield { set: 'secretlint', rule: basename(dirname(file)), text, spans: [range] };
  }
}

function* detectSecrets(checkout) {
  // The excluded plugin finds public IP addresses, which are personal data and not secrets.
  for (const file of filesIn(join(checkout, 'tests/plugins'), /(?<!ip_public)_test\.py$/)) {
    const root = parseFile(file);
    const constants = new Constants().readAssignments(root);
    const rule = basename(file, '_test.py');
    for (const [text, expected] of root.descendantsOfType('tuple').map((tuple) => constants.valueOf(tuple))) {
      // The high-entropy tests have only templates here, which are filled in at run time.
      if (typeof text !== 'string' || text.includes('{secret}')) continue;
      if (expected === true) yield { set: 'detect-secrets', rule, text, spans: [[0, text.length]] };
      else if (rule === 'keyword' && typeof expected === 'string' && text.includes(expected))
        yield { set: 'detect-secrets, keyword table', rule, text, spans: [spanOf(text, expected)] };
    }
  }
}

/**
 * Compiles a pattern that may use the `x` flag. RE2 lacks that flag, so whitespace and comments are removed first.
 * Returns undefined if the pattern has other syntax that RE2 lacks.
 */
function compileExtended(pattern) {
  const flags = /^\s*\(\?([a-z]*)x([a-z]*)\)/;
  const bare = pattern.replace(/\(\?#[^)]*\)/g, '');
  const tight = flags.test(bare)
    ? bare.replace(flags, '(?$1$2m)').replace(/(\\.|\[(?:\\.|[^\]])*\])|#.*|\s/g, '$1')
    : bare.trim();
  try {
    return RE2JS.compile(tight);
  } catch {
    return undefined;
  }
}

/**
 * Returns a reader for Nosey Parker or Kingfisher, which keep examples next to each rule. `isAboutSecret` filters out
 * the rules that find only a name or an id.
 */
const yamlRules = (set, folder, isAboutSecret) =>
  function* (checkout) {
    for (const file of filesIn(join(checkout, folder), /\.yml$/)) {
      const { rules } = parseYaml(readFileSync(file, 'utf8'), { uniqueKeys: false, strict: false });
      for (const { id, pattern, examples } of rules.filter(isAboutSecret)) {
        const compiled = compileExtended(pattern);
        for (const text of examples.map(String)) {
          const match = compiled?.matcher(text);
          const groups = match?.find() ? Array.from({ length: match.groupCount() || 1 }, (_, at) => at + 1) : [];
          const spans = groups.map((at) => (match.groupCount() ? at : 0)).map((at) => [match.start(at), match.end(at)]);
          yield { set, rule: id, text, spans, isUnread: spans.length === 0 };
        }
      }
    }
  };

export const READERS = {
  gitleaks,
  trufflehog,
  secretlint,
  'detect-secrets': detectSecrets,
  noseyparker: yamlRules('Nosey Parker', 'crates/noseyparker/data/default/builtin/rules', ({ categories }) =>
    categories?.includes('secret'),
  ),
  kingfisher: yamlRules('Kingfisher', 'data/rules', ({ visible }) => visible !== false),
};
