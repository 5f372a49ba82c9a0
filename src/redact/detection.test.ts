import { describe, expect, it } from 'vitest';
import { redact } from './index.ts';

/** Returns seeded random text, so that this file contains no credential. */
function noise(length: number, alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789'): string {
  let state = length;
  return Array.from({ length }, () => {
    state = (state * 48_271 + 11) % 2_147_483_647;
    return alphabet[state % alphabet.length];
  }).join('');
}

const hex = (length: number): string => noise(length, '0123456789abcdef');
const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');
const maskedIn = (text: string): string[] => redact(text).findings.map(({ start, end }) => text.slice(start, end));

const PASSWORDS = [['Otter', 'Lamp', '73!'].join(''), ['hunter', '2'].join(''), noise(20), `${noise(5)}#${noise(7)}`];

describe('masks the password at §', () => {
  it.each([
    'DB_PASSWORD=§',
    'export PGPASSWORD="§"',
    'PGPASSWORD=§ psql -h db',
    'A=1\r\nSMTP_PASS=§ # mail\r\n',
    'DB_PASSWORD_PROD=§',
    '[db]\npassword = §\n',
    "password = '''§'''",
    'spring.datasource.password=§',
    'spring.datasource.password=${DB_PASSWORD:§}',
    'PASSWORD=${PASSWORD:-§}',
    'db:\n  password: §\n  port: 1',
    'db:\n  password: |\n    §\n  port: 1',
    'db: { user: ana, password: §, port: 1 }',
    '    - POSTGRES_PASSWORD=§',
    '    - "POSTGRES_PASSWORD=§"',
    '- name: DB_PASSWORD\n  value: §\n',
    '- name: DB_PASSWORD\n  value: "§"\n',
    '{"name": "DB_PASSWORD", "value": "§"}',
    '{"ParameterKey": "DbPassword", "ParameterValue": "§"}',
    '{"password":"§"}',
    '<password>§</password>',
    '<wsse:Password Type="text">§</wsse:Password>',
    '<password><![CDATA[§]]></password>',
    '<user name="ana" password="§"/>',
    '<add key="DbPassword" value="§" />',
    '<entry key="password">§</entry>',
    '<name>db.password</name>\n<value>§</value>',
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    'ENV DB_PASSWORD §',
    'ARG DB_PASSWORD=§',
    'tool --password § --verbose',
    'tool --db-password=§ run',
    'java -Ddb.password=§ -jar app.jar',
    '["tool", "--password", "§"]',
    'curl -s -u ana:§ https://api.invalid',
    'curl https://api.invalid \\\n  --user "ana:§"',
    'mysql -u root -p§ shop',
    'sshpass -p § ssh host',
    'docker login -u ana -p § registry.invalid',
    'redis-cli -h cache -a § ping',
    'echo "§" | docker login -u ana --password-stdin',
    '$env:DB_PASSWORD = "§"',
    '$password = ConvertTo-SecureString "§" -AsPlainText -Force',
    '$login = ConvertTo-SecureString "§" -AsPlainText -Force',
    'password := "§"',
    'var password string = "§"',
    'password := []byte("§")',
    'const PASSWORD: &\'static str = "§";',
    'let password = String::from("§");',
    'private static final String PASSWORD =\n    "§";',
    'public string Password { get; set; } = "§";',
    'const password: string = `§`;',
    'password: Optional[str] = "§"',
    "connect(user='ana', password='§')",
    "$config['password'] = '§';",
    "['password' => '§']",
    "define('DB_PASSWORD', '§');",
    ":password => '§'",
    '#define WIFI_PASSWORD "§"',
    'char password[] = "§";',
    'source.setPassword("§");',
    'builder.password("§").build()',
    'os.getenv("DB_PASSWORD", "§")',
    "process.env.DB_PASSWORD || '§'",
    "const password = options.given ?? '§';",
    'env::var("DB_PASSWORD").unwrap_or("§".into())',
    "if (password === '§') open();",
    "requests.get(url, auth=('ana', '§'))",
    "CREATE USER ana IDENTIFIED BY '§';",
    "ALTER ROLE ana WITH PASSWORD '§';",
    'storePassword "§"',
    'machine git.invalid login ana password §',
    'machine git.invalid\n  login ana\n  password §\n',
    'requirepass §',
    'postgres://ana:§@db.invalid:5432/shop',
    'redis://:§@cache:6379',
    'ana:§@tcp(db:3306)/shop',
    'jdbc:oracle:thin:ana/§@db:1521/shop',
    'jdbc:mysql://db/shop?user=ana&password=§&ssl=true',
    'Server=db;User Id=ana;Password=§;Encrypt=true',
    'Server=db;Pwd=§;',
    'host=db password=§ dbname=shop',
    'my db password is §.',
    'The password for the staging box is §, thanks',
    'I changed the password to § yesterday',
    'Log in with user ana and password § please',
    '**Password:** `§`',
    'Password: §',
  ])('%j', (template) => {
    for (const password of PASSWORDS) {
      const text = template.replace('§', password);
      expect(maskedIn(text)).toEqual([password]);
      expect(maskedIn(`{"out":"${inJson(text)}"}`)).toEqual([password]);
    }
  });
});

it('finds a password that is written twice', () => {
  expect(maskedIn('a: { password: otter73, b: 1 }\nc: { password: otter73, d: 1 }')).toEqual(['otter73', 'otter73']);
});

describe('other secrets', () => {
  const jwt = [base64url({ alg: 'HS256' }), base64url({ sub: 'ana' }), noise(43)].join('.');
  it.each([
    ['password = "§"', 'correct horse battery staple'],
    ['passphrase: §\n', 'correct horse battery staple'],
    ['password: "§"', 'größer😀Пароль9'],
    ['password: "§"', 'a\\"b9-zq'],
    ["PASSWORD '§'", "it''s-n1ne"],
    ['POSTGRES_PASSWORD: §\n', 'sunshine'],
    ['password: §\n', ['Password', '123!'].join('')],
    ['My password is §.', 'sunshine'],
    ['DB_PASSWORD=§\n', 'a(9;Z&q,7)x'],
    ['mysql://root:§@db.invalid/shop', 'p@ss/w0rd?#'],
    ['https://§@git.invalid/repo.git', hex(40)],
    ['https://store.invalid/a?sv=1&sig=§&se=2', `${noise(43)}%3D`],
    ['https://maps.invalid/a?key=§', hex(32)],
    ['//registry.invalid/:_authToken=§', hex(36)],
    ['{"auths":{"r":{"auth":"§"}}}', noise(28)],
    ['curl -H "X-Api-Key: §" url', hex(32)],
    ['Authorization: Token §', hex(40)],
    ['Authorization: Basic §', Buffer.from('ana:otter').toString('base64')],
    ['headers.set("Authorization", "Bearer §")', noise(30)],
    ['Cookie: theme=dark; sessionid=§; lang=en', hex(32)],
    ['STRIPE_KEY=§', noise(24)],
    ['const token = "§";', noise(24)],
    ['my api key is §', hex(32)],
    ['see § there', jwt],
    ['see § there', `123456789:${'AA'}${noise(33)}`],
    ['see § there', `${hex(32)}-us14`],
    [`https://hooks.slack.com/${'services'}/§`, `T${noise(8)}/B${noise(9)}/${noise(24)}`],
    [`https://discord.com/api/${'webhooks'}/§`, `${noise(18, '0123456789')}/${noise(68)}`],
  ])('%j', (template, secret) => {
    expect(maskedIn(template.replace('§', secret))).toEqual([secret]);
  });
});

describe("vendors' tokens", () => {
  it.each([
    ['aws-key-id', 'AKIA', noise(16, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')],
    ['github-token', 'ghp_', noise(36)],
    ['gitlab-token', 'glpat-', noise(20)],
    ['google-api-key', 'AIza', noise(35)],
    ['anthropic-key', 'sk-ant-', `api03-${noise(95)}`],
    ['api-key', 'sk-', hex(32)],
    ['stripe-key', 'sk_live_', noise(24)],
    ['slack-token', 'xoxb-', `1234567-7654321-${noise(24)}`],
    ['sendgrid-key', 'SG.', `${noise(22)}.${noise(43)}`],
    ['databricks-token', 'dapi', hex(32)],
    ['doppler-token', 'dp.st.', `prd.${noise(42)}`],
  ])('%s', (kind, prefix, body) => {
    for (const template of ['§', 'Use §.', '"a\\n§\\n"', 'q=a%20§&b', 'token = "§"']) {
      expect(redact(template.replace('§', prefix + body)).text).toBe(template.replace('§', `[REDACTED:${kind}]`));
    }
  });
});

describe('private keys', () => {
  const begin = (label: string): string => `-----BEGIN ${label}-----`;
  const end = (label: string): string => `-----END ${label}-----`;
  const RSA = 'RSA PRIVATE KEY';
  const PGP = 'PGP PRIVATE KEY BLOCK';
  const lines = [noise(64), `${noise(63)}/`, 'Qz9w=='];
  const body = lines.join('\n');
  it.each([
    ['PEM', `${begin(RSA)}\n`, body, `\n${end(RSA)}`],
    ['on one line', `${begin(RSA)} `, lines.join(' '), ` ${end(RSA)}`],
    [
      'encrypted',
      `${begin(RSA)}\n`,
      `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,${hex(32)}\n\n${body}`,
      `\n${end(RSA)}`,
    ],
    ['PGP', `${begin(PGP)}\n\n`, `${body}\n=a9Zq`, `\n${end(PGP)}`],
    ['cut off', `${begin(RSA)}\n`, body, '\nWhat is wrong with it?'],
    ['without its start', 'tail:\n', body, `\n${end(RSA)}`],
    ['concatenated', `"${begin(RSA)}\\n" +\n"`, lines.join('\\n" +\n"'), `\\n" +\n"${end(RSA)}"`],
    [
      'appended',
      `b.append("${begin(RSA)}");\nb.append("`,
      lines.join('");\nb.append("'),
      `");\nb.append("${end(RSA)}");`,
    ],
    ['PuTTY', 'Private-Lines: 3\n', body, '\nPrivate-MAC: 1'],
    ['in base64', 'tls.key: ', Buffer.from(`${begin(RSA)}\n${body}`).toString('base64'), '\n'],
    ['JWK', '{"kty":"EC","d":"', noise(43), '"}'],
  ])('%s', (_, before, key, after) => {
    for (const spell of [String, inJson, (text: string) => inJson(inJson(text))]) {
      expect(redact(spell(before + key + after)).text).toBe(`${spell(before)}[REDACTED:private-key]${spell(after)}`);
    }
  });

  it('leaves code that handles keys alone', () => {
    expect(maskedIn(`pem.replace("${begin(RSA)}", "").replaceAllLineSeparators().replace("${end(RSA)}", "")`)).toEqual(
      [],
    );
  });
});

describe('leaves harmless text alone', () => {
  it.each([
    'password: ${DB_PASSWORD}',
    'password: ${{ secrets.DB_PASSWORD }}',
    'PASSWORD="$(cat /run/secrets/db)"',
    'PASSWORD=$DB_PASSWORD',
    'password: "<%= ENV[\'PASSWORD\'] %>"',
    'API_KEY=<your-api-key>',
    'API_KEY=your_api_key_here',
    'PASSWORD=\nUSER=ana1234',
    `TOKEN=ghp_${'x'.repeat(36)}`,
    'password = request.form["password"]',
    'self.password = password',
    'password = getpass()',
    'def login(user, given):\n    password = given\n',
    'connect(user=user, password=pw1)',
    'def run(must_pass=False):',
    '$password = Read-Host -AsSecureString',
    'password: string;',
    'password: SecretStr',
    'secret: Uint8Array',
    'Password string `json:"password"`',
    'log("password: " + password + "!")',
    'log("password="+given+"&next")',
    'typeof password === "string"',
    'const PASSWORD = "db.password";',
    'const fields = ["password", "address"];',
    '{"password": "Enter your password"}',
    '{"password": "Mot de passe"}',
    '{"password": "パスワード"}',
    '{"invalidPassword": "Try again later."}',
    '"auth-token": "^4.0.0"',
    'passwordField = "login-pw-1"',
    'password_file: /run/secrets/db',
    `password: "$2b$12$${noise(53)}"`,
    `cacheKey = "${hex(32)}"`,
    `nextPageToken: "${noise(30)}"`,
    `commit ${hex(40)}`,
    'fetch(url, { credentials: "same-origin" })',
    'https://ana:${PASSWORD}@db.invalid',
    'http://localhost:8080/users/ana@corp.invalid',
    'Authorization: Bearer ${token}',
    'Use Basic authentication or a Bearer token.',
    'usage: tool --password PASSWORD',
    'docker run -p 3306:3306 mysql -p shop',
    'The password is required. My password is wrong.',
    'The key is base64-encoded and the token is 256-bit.',
    'import sk-learn-compatible-estimator-wrapper',
  ])('%j', (text) => {
    expect(maskedIn(text)).toEqual([]);
  });
});
