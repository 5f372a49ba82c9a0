import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { createRedactor, redact } from './index.ts';

/** Returns seeded random text, so that this file contains no credential. */
function noise(
  seed: string,
  length: number,
  alphabet = 'ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789',
): string {
  const bytes = createHash('shake256', { outputLength: length }).update(seed).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

const inJson = (text: string): string => JSON.stringify({ out: text });
const maskedIn = (text: string): string[] => redact(text).findings.map(({ start, end }) => text.slice(start, end));

const PASSWORDS = [['Otter', 'Lamp', '73!'].join(''), ['hunter', '2'].join(''), noise('a', 20)];
const TOKEN = ['ghp', noise('b', 36)].join('_');

function expectMasked(template: string, secrets: readonly string[]): void {
  for (const secret of secrets) {
    const text = template.replaceAll('§', () => secret);
    const expected = Array.from(template.matchAll(/§/g), () => secret);
    for (const spelling of [text, text.replaceAll('\n', '\r\n'), inJson(text)]) {
      expect(maskedIn(spelling), spelling).toEqual(expected);
      expect(redact(redact(spelling).text).findings).toEqual([]);
    }
  }
}

describe.each(['\x1b', '\\u001b', '\\x1B', '\\033', '\\e', '^['])('colour codes that start with %j', (start) => {
  const coloured = (template: string): string => template.replaceAll('¤', start);

  it.each(['¤[31m§¤[0m', 'INFO¤[0m§', '¤[2K¤[1G¤[38;5;208m§¤(B¤[m', '¤[§'])('do not hide a token: %s', (template) => {
    expectMasked(coloured(template), [TOKEN]);
  });

  it.each([
    '¤[36mpassword¤[0m=¤[1m§¤[0m user=ana',
    '¤[34;1m"password"¤[0m¤[1;39m:¤[0m ¤[0;32m"§"¤[0m',
    'DB_¤[01;31m¤[KPASSWORD¤[m¤[K=§',
    'postgres://ana:¤[1m§¤[0m@db.invalid',
  ])('do not hide a password: %s', (template) => expectMasked(coloured(template), PASSWORDS));

  it('are masked together with a token that they split, without changing its fingerprint', async () => {
    const redactor = await createRedactor(new Uint8Array(32));
    expect(redactor(coloured(`${TOKEN.slice(0, 9)}¤[m${TOKEN.slice(9)}`)).text).toBe(redactor(TOKEN).text);
  });

  it("do not hide a value from the user's rules", async () => {
    const redactor = await createRedactor(new Uint8Array(32), { values: ['nightjar', coloured('a¤[0mb')] });
    expect(redactor(coloured('night¤[1mjar a¤[0mb')).findings).toHaveLength(2);
  });

  it('are not mistaken for a value', () => expect(maskedIn(coloured('password=¤[32mnull¤[0m'))).toEqual([]));
});

describe.each([
  ['cat -n', (line, n) => `${String(n).padStart(6)}\t${line}`],
  ['an arrow', (line, n) => `${String(n).padStart(6)}→${line}`],
  ['a bar', (line, n) => `${String(n).padStart(5, '0')}| ${line}`],
  ['a colon', (line, n) => `${n}: ${line}`],
  ['L', (line, n) => `L${n}: ${line}`],
  ['grep -rn', (line, n) => `deploy/app-2.yaml:${n}:${line}`],
  ['grep -A', (line, n) => `app.yaml${n === 1 ? ':1:' : `-${n}-`}${line}`],
  ['grep -r', (line) => `./app.yaml:${line}`],
  ['a diff', (line, n) => `${n === 1 ? '@@ -0,0 +1,9 @@\n' : ''}+${line}`],
])('a file whose lines are prefixed by %s', (_, mark) => {
  const marked = (template) =>
    template
      .split('\n')
      .map((line, at) => mark(line, at + 1))
      .join('\n');

  it.each([
    'env:\n  - name: DB_PASSWORD\n    value: §\n  - name: PORT\n    value: eighty',
    'kind: Secret\nstringData:\n  admin: §',
    'password: >-\n  §\nport: 80',
    'user,password,city\nana,§,Oslo',
    'db:\n  password: §\n  port: 80',
  ])('has its password masked: %j', (template) => expectMasked(marked(template), PASSWORDS));

  it('has a weak password masked', () =>
    expectMasked(marked('db:\n  password: §\n  port: 80'), ['swordfish', 'Blue Moon 42!']));
});

describe('masks the password at §', () => {
  it.each([
    'db:\n  password:\n    §\n  port: 1',
    'password: # rotated\n  "§"\n',
    'passwords:\n  ana: §\n\n  # old\n  bob: "§" # too\nport: abc123',
    'passwords:\n- §\n- §\nhosts:\n- db01a',
    'app:\n  secrets:\n    db: §\n    mail: §\n  zone: eu1west',
    'password:\n  type: string\n  default: §',
    'passwords: [§, §]',
    '- value: §\n  name: DB_PASSWORD\n- value: db01a\n  name: HOST',
    '[{"value": "db01a", "name": "HOST"}, {"value": "§", "name": "DB_PASSWORD"}]',
    '<add value="§" key="DbPassword" />',
    'args:\n  - --password\n  - §\n  - --verbose',
    'args:\n  - "--password"\n  - "§"\n',
    '[\n  "--password",\n  "§"\n]',
    'tool --password \\\n  §',
    'kind: Secret\nmetadata:\n  name: db01a\nstringData:\n  dsn: §\n  conf: |\n    §\n---\nkind: ConfigMap\ndata:\n  a: db01a',
    'apiVersion: v1\ndata:\n  one: §\nkind: Secret\n',
    'items:\n- data:\n    a: db01a\n  kind: ConfigMap\n- data:\n    a: §\n  kind: Secret\n',
    '[{"data":{"a":"§"},"kind":"Secret"},{"kind":"ConfigMap","data":{"a":"db01a"}}]',
    'flag.String("password", "§", "for the database")',
    'flag.StringVar(&c.pw, "db-password", "§", "usage")',
    'cmd.Flags().StringVarP(&pw, "password", "p", "§", "usage")',
    'ENV.fetch("DB_PASSWORD") { "§" }',
    'buildConfigField "String", "DB_PASSWORD", "\\"§\\""',
    'buildConfigField("String", "DB_PASSWORD", \'"§"\')',
    'PASSWORDS = [\n  "§", # ana\'s\n  other(1, 2),\n  "§",\n]',
    'passwords := []string{"§", "§"}',
    'List<String> passwords = List.of("§", "§");',
    'const passwords: string[] = ["§", "§"];',
    '$passwords = array("ana" => "§", "bob" => "§");',
    'DriverManager.getConnection(url("a,b", 1), "ana", "§")',
    "new PDO(\n  'mysql:host=db;dbname=shop',\n  $user,\n  '§'\n)",
    'mysqli_connect("db", "ana", "§", "shop1")',
    'smtp.login(user, "§")',
    'jwt.sign({ sub: 1, a: [2, 3] }, "§", { expiresIn: "1h" })',
    'JWT::encode($claims, "§", "HS256")',
    'token.SignedString([]byte("§"))',
    'echo ana:§ | chpasswd',
    'echo ana:§|chpasswd',
    "RUN echo 'root:§' | sudo chpasswd",
    'printf "$USER:§\\n" | chpasswd',
    'chpasswd <<EOF\nana:§\nbob:§\nEOF',
    'echo -e "ana:§\\nbob:§" | chpasswd',
    'chpasswd <<< "ana:§"',
    'echo § | passwd --stdin ana',
    'htpasswd -bc users ana §',
    'smbclient //host/share -U ana%§',
    'sqlplus -S ana/§@db @run.sql',
    'sqlplus "sys/§@db as sysdba"',
    'expdp ana/§ schemas=shop',
    "INSERT INTO users (id, name, password) VALUES (1, 'O''Neil, A', '§'),\n (2, lower('B'), '§');",
    "insert into `users` (\n  `password`,\n  `name`\n)\nvalues (crypt('§', gen_salt('bf')), 'ana73');",
    'user,password,role\nana,§,admin1\n"Neil, A","§",admin2\n',
    'Users:\n"user";"password"\n"ana";"§"',
    'password\tuser\n§\tana73\n',
    'name,token\nana,x\npassword,user\n§,ana',
    '| User | Password |\n| --- | :-- |\n| ana73 | § |\n| bob | `§` |\n\nSee page2.',
  ])('%j', (template) => expectMasked(template, PASSWORDS));
});

it.each([
  'API_KEYS = ["§", "§"]',
  'API_KEYS=("§" "§")',
  'API_KEYS=(\n  §\n  §\n)',
  'auth: { api_keys: ["§", "§"] }',
  'api_keys:\n  - §\n  - §',
  'secrets:\n  db:\n    primary: §',
  'id,API Key\n1,§',
])('finds a key in %j', (template) => expectMasked(template, [noise('c', 32)]));

it('finds a plain word in a table of accounts', () => expectMasked('user,password\nana,§', ['sunshine']));

it('finds a passphrase under passwords', () => expectMasked('passwords:\n  user: §', ['maple harbor lantern dusk']));

it.each(['AUTH_KEY', 'LOGGED_IN_KEY', 'NONCE_SALT'])("finds WordPress's %s", (name) => {
  const alphabet = Array.from({ length: 95 }, (_, code) => String.fromCharCode(32 + code)).join('');
  const salts = Array.from({ length: 300 }, (_, seed) => noise(name + seed, 64, alphabet.replace(/["'\\]/g, '')));
  expectMasked(`define( '${name}',   '§' );`, salts);
});

describe('leaves harmless text alone', () => {
  it.each([
    'if not password:\n    abort401\n',
    'password:\n  type: string\n  format: password\n  pattern: abc123\n',
    'password:\n  The password of the account.\n',
    'password:\nport: abc123',
    'secrets:\n  - db_password\n  - tls-cert-v2\n  - name: regcred1',
    'secrets:\n  db:\n    file: ./db1.txt\n  npm: ${{ secrets.NPM }}',
    'passwords:\n  sent: We have mailed you.\n  encoder: bcrypt\n  reset: Reset',
    '- name: HOST\n  value: db01a\n- name: DB_PASSWORD\n  valueFrom: {}',
    '- --password\n- $(DB_PASSWORD)\n- --ask-password\n- --verbose1',
    'kind: Secret\ndata:\n  a: {{ .Values.a | b64enc }}\n  b: ""\n  c: <base64>',
    'kind: SealedSecret\ndata:\n  a: db01a',
    'kind: ConfigMap\nref:\n  kind: Secret\ndata:\n  a: db01a',
    'flag.String("password", "", "admin1 login")',
    'buildConfigField "String", "API_KEY", "\\"${apiKey}\\""',
    "define('AUTH_KEY', 'put your unique phrase here');",
    "'password' => ['required', 'min:8', 'confirmed']",
    'credentials = { user: "admin2024", region: "us-east-1" }',
    'DriverManager.getConnection(url, "ana73", password)',
    'jwt.sign(payload, secret, "HS256")',
    'text.encode(a, "latin1")',
    'echo "ana:$PASSWORD" | chpasswd',
    'sqlplus / as sysdba',
    'sqlplus ana/password@db',
    'INSERT INTO users (name, password) VALUES (?, ?)',
    '"INSERT INTO users (name, password) VALUES (\'" + name + "\', \'" + given + "\')"',
    'import {\n  user, password,\n  sha256, base64,\n}',
    'const (\n\tsigningKey\n\tv31Arg0Imm8x9Qz7Zk2\n)',
    '[\n"-pass",\n"word"]',
    'key,english\npassword,Password\nsubmit,Submit',
    '| Secret | Use |\n|---|---|\n| NPM_TOKEN | Publishing |',
    '| Name | Password |\n|---|---|\n| ana | required |',
  ])('%j', (text) => {
    expect(maskedIn(text)).toEqual([]);
    expect(maskedIn(inJson(text))).toEqual([]);
  });
});

it.each([
  '\x1b[0ma',
  'passwords:\n',
  '- passwords:\n',
  '#: "passwords:\n a: b\n',
  'keys=[',
  '"a", # keys=[\n',
  'user,password\n',
  'password,',
  'login(',
  '(password) VALUES (',
  'kind: Secret\ndata: {',
])('finds a token after a long run of %j', (unit) => {
  expect(redact(`${unit.repeat(100_000 / unit.length)}\n${TOKEN}`).text).not.toContain(TOKEN);
});
