import { posix } from 'node:path';
import { isRecord, tryParseJson } from '../../base/index.ts';

type ManifestReader = (text: string) => string[];

const MAX_NAMES = 16;
const MAIN_SCRIPT = /^(?:build|test|start|dev|lint|check|typecheck|format)$/;

/** Joins names on one line, and counts those beyond the first few. */
function listed(label: string, names: readonly string[]): string[] {
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return names.length > 0 ? [`${label}: ${names.slice(0, MAX_NAMES).join(', ')}${more}`] : [];
}

const captures = (text: string, pattern: RegExp): string[] => [
  ...new Set([...text.matchAll(pattern)].flatMap(([, name]) => name ?? [])),
];

const matchingLines =
  (pattern: RegExp): ManifestReader =>
  (text) =>
    text.split('\n').flatMap((line) => (pattern.test(line) ? line.trim() : []));

function readJson(text: string): string[] {
  const manifest = tryParseJson(text);
  if (!isRecord(manifest)) return matchingLines(/^\s{0,4}"(?:name|description|version|main)":/)(text);
  const namesIn = (value: unknown): string[] =>
    isRecord(value) ? Object.keys(value) : [value].flat().filter((name) => typeof name === 'string');
  const fields = (keys: string) => keys.split(' ').flatMap((key) => listed(key, namesIn(manifest[key])));
  const scripts = Object.entries(isRecord(manifest.scripts) ? manifest.scripts : {});
  return [
    ...fields('name description version bin main workspaces dependencies peerDependencies require'),
    ...scripts.flatMap(([name, command]) => (MAIN_SCRIPT.test(name) ? `scripts.${name}: ${command}` : [])),
    ...fields('exports'),
  ];
}

function readToml(text: string): string[] {
  return text.split(/^(?=\[)/m).flatMap((table) => {
    const name = /^\[+([^\]\n]+)\]/.exec(table)?.[1] ?? '';
    if (/^(?:(?:tool\.poetry\.|workspace\.)?dependencies|features)$/.test(name)) {
      return listed(name, captures(table, /^([\w-]+)(?:\.workspace)? *=/gm));
    }
    if (/^(?:project|tool\.poetry)\.scripts$/.test(name)) return listed('scripts', captures(table, /^(\S+ *=.*\S)/gm));
    if (!/^(?:package|project|workspace|tool\.poetry|bin)$/.test(name)) return [];
    const list = (key: string): string[] => {
      const body = new RegExp(`^${key} *= *\\[((?:"[^"]*"|[^\\]"])*)`, 'm').exec(table)?.[1] ?? '';
      return listed(key, captures(body.replace(/#.*/g, ''), /(?:^|,)\s*["']([\w./*-]+)/g));
    };
    const description = /^description *= *"""\s*([^"]*)/m.exec(table)?.[1]?.replace(/\s+/g, ' ').trim();
    return [
      ...matchingLines(/^(?:name|description|version|edition|rust-version|requires-python) *= *(?!""")\S/)(table),
      ...(description ? [`description = "${description}"`] : []),
      ...list('members'),
      ...list('dependencies'),
    ];
  });
}

const READERS: [name: RegExp, read: ManifestReader][] = [
  [/^(?:package|composer|deno)\.json$/, readJson],
  [/^(?:Cargo|pyproject)\.toml$/, readToml],
  [
    /^go\.mod$/,
    (text) => [
      ...matchingLines(/^(?:module|go) /)(text),
      ...listed('require', captures(text, /^(?:require |\t)(\S+) v\S+\r?$/gm)),
    ],
  ],
  [
    /^settings\.gradle(?:\.kts)?$/,
    (text) => [
      ...matchingLines(/^rootProject\.name/)(text),
      ...listed('modules', captures(text, /^\s*include[ (]+["']:?([^"']+)/gm)),
    ],
  ],
  [
    /^pom\.xml$/,
    (text) => [
      ...matchingLines(/^(?:\t| {1,4})<(?:groupId|artifactId|version|name|description)>.*</)(text),
      ...listed('modules', captures(text, /<module>([^<]+)/g)),
      ...listed('dependencies', captures(text, /<dependency>\s*<groupId>[^<]*<\/groupId>\s*<artifactId>([^<]+)/g)),
    ],
  ],
  [/^setup\.(?:py|cfg)$/, matchingLines(/^\s*(?:name|description|version|python_requires) ?=/)],
  [/^requirements\.txt$/, (text) => listed('requires', captures(text, /^(\w[\w.-]*)/gm))],
  [/^Gemfile$/, (text) => listed('gems', captures(text, /^gem ["']([\w-]+)/gm))],
  [/\.gemspec$/, matchingLines(/\.(?:name|summary|executables|required_ruby_version|add_(?:runtime_)?dependency)\b/)],
  [/^mix\.exs$/, matchingLines(/^\s*(?:app:|elixir:|description:|mod:|\{:\w+, ")/)],
  [/^pubspec\.yaml$/, matchingLines(/^(?:name|description|version):/)],
  [/^Package\.swift$/, matchingLines(/\bPackage\(name|\.(?:library|executable|package)\(/)],
  [/\.[cf]sproj$/, matchingLines(/<(?:TargetFrameworks?|OutputType|Description|PackageReference|ProjectReference)\b/)],
  [/^CMakeLists\.txt$/, matchingLines(/^\s*(?:project|add_library|add_executable|find_package) ?\(/i)],
  [/^build\.sbt$/, matchingLines(/\b(?:name|scalaVersion) :=|^lazy val \w+ = \(?project/)],
  [/^Makefile$/, (text) => listed('targets', captures(text, /^([a-z][\w-]*):(?!=)/gm))],
];

const readerOf = (path: string): ManifestReader | undefined =>
  READERS.find(([name]) => name.test(posix.basename(path)))?.[1];

export const isManifest = (path: string): boolean => readerOf(path) !== undefined;

/** Extracts the key lines of a manifest, most important first: what the package is, what it needs and how it is run. */
export const summariseManifest = (path: string, text: string): string[] => readerOf(path)?.(text) ?? [];
