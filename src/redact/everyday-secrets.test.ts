import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { redact } from './index.ts';

const LETTERS_AND_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

/** Returns seeded random text, so that this file contains no credential. */
function noise(seed: string | number, length: number, alphabet = LETTERS_AND_DIGITS): string {
  const bytes = createHash('shake256', { outputLength: length }).update(String(seed)).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

const hex = (length: number): string => noise('hex', length, '0123456789abcdef');
const maskedIn = (text: string): string[] => redact(text).findings.map(({ start, end }) => text.slice(start, end));

/** Checks that the secret at § is masked, both in the plain text and inside a JSON string. */
function expectMasked(template: string, secret: string): void {
  const text = template.replace('§', () => secret);
  for (const spelling of [text, JSON.stringify({ out: text })]) expect(maskedIn(spelling), spelling).toEqual([secret]);
}

const missedOf = (template: string, secrets: string[]): string[] =>
  secrets.filter((secret) => redact(template.replace('§', () => secret)).text.includes(secret));

const many = (make: (seed: number) => string): string[] => Array.from({ length: 300 }, (_, seed) => make(seed));

describe('generated values', () => {
  it.each(['DB_PASSWORD_READONLY=§', 'SMTP_PASSWORD_NEWSLETTER=§', 'clientSecretForBilling: "§"', 'API_KEY_MAPS=§'])(
    'are masked under a name with a suffix: %s',
    (template) =>
      expect(
        missedOf(
          template,
          many((seed) => noise(seed, 12)),
        ),
      ).toEqual([]),
  );

  it('are masked although they hold what looks like a field of a template', () => {
    const passwords = many((seed) => `${noise(seed, 6)}{${noise(seed, 2, 'abcxyz')}}${noise(-seed, 6)}`);
    expect(missedOf('password = "§"', passwords)).toEqual([]);
  });

  it('are masked although they are padded inside their quotes', () => {
    expect(missedOf("token = ' § '", [noise('t', 32)])).toEqual([]);
  });

  it('are masked although they have letters of one case only', () => {
    const tokens = many((seed) => noise(seed, 32, LETTERS_AND_DIGITS.slice(26)));
    expect(missedOf('weatherToken = "§"', tokens)).toEqual([]);
  });
});

it.each([
  'DB_PASSWORD_REPORTING=§',
  'if ("§" == password) {',
  "if ('§' !== $user->password)",
  '"§".equals(password)',
  'password.equals("§")',
  '"§".equals(user.getPassword())',
  'user.getPassword().equals("§")',
  'SetEnv DB_PASSWORD §',
  '{:user "ana" :password "§"}',
  '{&quot;password&quot;:&quot;§&quot;}',
  'GET /a?q=%7B%22password%22%3A%22§%22%7D',
  '127.0.0.1:6379> AUTH ana §',
  'db.auth("ana", "§")',
  "SET PASSWORD FOR 'ana'@'%' = '§';",
  'snmp-server community § RO',
  'hostname edge\nenable secret 0 §\n',
  'db.invalid:5432:shop:ana:§',
  'strcmp(password, "§")',
  'std::string password("§");',
  '$password .= "§";',
  'PASSWORD ::= §',
  'PASSWORD += §',
  'senha = "§"',
  'DB_SENHA=§',
  'senhaDoBanco: "§"',
  'mot_de_passe: §',
  'motDePasse = "§"',
  'Mot de passe : §',
  'contraseña = "§"',
  'DB_KENNWORT=§',
  'hasło: §',
  'Пароль: §',
  '数据库密码：§',
  '我的密码是§，谢谢',
  'Das Passwort ist §.',
  'psexec \\\\host -u ana -p § cmd',
  'PsExec64.exe \\\\host -u ana -p "§" cmd',
  'net use Z: \\\\host\\share /user:ana §',
  'net user ana § /add',
  'xfreerdp /u:ana /p:§ /v:host',
  'ipmitool -H bmc -U ana -P § power status',
  '7z a -p§ out.7z docs',
  'unzip -P § in.zip',
  'lftp -u ana,§ host',
  'http -a ana:§ api.invalid',
  'rabbitmqctl add_user ana §',
  'wpa_passphrase "Home Net" §',
  'composer config http-basic.repo.invalid ana §',
])('masks the password in %j', (template) => {
  for (const password of [['Otter', 'Lamp', '73!'].join(''), noise('p', 20)]) expectMasked(template, password);
});

it.each([
  ['key=§', hex(32)],
  ['DB_PASSWORD=§\n', `~${noise('w', 15)}`],
  ['A=1\nAPI_TOKEN=§\n', `=${noise('e', 31)}`],
  ['using key = § now', hex(64)],
  ['mvn verify -Dsonar.login=§ -q', hex(40)],
  ['WEATHER_API=§', hex(32)],
  ['mailgun: "§"', hex(32)],
  ['chatToken = "§"', noise('d', 18, '0123456789')],
  ['func apiToken() string { return "§" }', noise('t', 32)],
  ['Unseal Key 1: §\nKeys were split.', `${noise('u', 43)}=`],
  ['Recovery Key 12: §\n', noise('u', 44)],
  ['Use the following password to go on with the set-up:\n\n§\n\nIt is also in a file.', hex(32)],
  ['$ cat /var/ci/secrets/initialAdminPassword\n§\n', hex(32)],
  ['Key         Value\n---         -----\npassword    §\n', noise('v', 20)],
  ['BUNDLE_GEMS__CORP__INVALID: "§"', `${hex(8)}:${noise('b', 12)}`],
  ['bundle config set --global gems.corp.invalid §', `ana:${noise('b', 12)}`],
  ['vault operator unseal §', noise('u', 44)],
  ['curl -u §: https://api.invalid', noise('c', 24)],
  ['https://mainnet.node.invalid/v3/§', hex(32)],
  ['wss://rpc.node.invalid/eth/§?a=1', noise('r', 32)],
  ['new ethers.Wallet("§", provider)', `0x${hex(64)}`],
  ["privateKeyToAccount('§')", `0x${hex(64)}`],
  ['cast send --private-key § 0x1', `0x${hex(64)}`],
  ['MNEMONIC="§"', 'maple harbor violet tundra copper falcon meadow otter lamp river stone cloud'],
  ['/login?next=%2Fa%3Faccess_token%3D§%26b%3D1', noise('n', 24)],
  ['accounts: ["§"]', `0x${hex(64)}`],
  ['A temporary password is generated for root@localhost: §\n', `#${noise('m', 6)}+${noise('y', 6)}`],
  ['run it with § first', `acme_4${noise('a', 39)}`],
  ['see § there', ['acme', 'live', `4${noise('k', 31)}`].join('_')],
])('masks the key in %j', expectMasked);

it.each([
  'PASSWORD_MIN_LENGTH=12',
  'PASSWORD_RESET_WINDOW=259200',
  'password_hasher: argon2id',
  'passwordResetRoute = "auth.reset"',
  'password_last_used: 2024-01-15T10:00:00Z',
  'passwordInput = "#login-1"',
  'password = f"{user}:{given}"',
  'secret = `app-${stage}-v2`',
  'key="6f1c2a9e-3b7d-4c58-9e21-7a5d0b8c4f13"',
  'login: ana.maria@corp.invalid',
  'api: gpt-5.1-codex-max',
  'mnemonic = "vpaddq"',
  `Key fingerprint for the host:\n${hex(40)}\n`,
  `/etc/pam.d/chpasswd ${hex(32)}`,
  `https://sepolia.explorer.invalid/tx/0x${hex(64)}`,
  `new Wallet("0x${hex(40)}")`,
  'BUNDLE_BUILD__PG: "--with-pg-config=/opt/pg16/bin"',
  'Unpacking libsecret-1-0:amd64 (0.20.5-3) ...',
  'apt-get install passwd:arm64 libsecret=0.20.5-3',
  '"settings.smtp_password": "SMTP-Passwort"',
  '"smtp_password": "Senha do servidor"',
  '"password": "Пароль"',
  '"Password": "პაროლი"',
  '"Client Credentials": "OAuth2：客户端凭据"',
  'You can enable password logins',
  '[src/token-store.ts:64](https://git.invalid/shop/blob/main/src/token-store.ts#L64)',
  'a{--keyColour:#616161;--keywordColour:#75beff;--linkColour:#c586c0}',
  'constructor({passwordCheck:t}){super({start(){Object.assign(this,{ready:1})}})}',
  'if (kind === "basic" && "none" === tokenOf(request))',
  `toolu_${noise('i', 32)} pk_live_${noise('p', 40)} build_${hex(40)} logo_${noise('f', 32)}.png`,
  '"client_secret": "客户端密钥"',
])('leaves %j alone', (text) => expect(maskedIn(text)).toEqual([]));

it('does not let one mask spread through a catalogue of messages', () => {
  const entries = Array.from({ length: 12 }, (_, at) => ({
    pass: `Kipengele ${at === 6 ? 'a7#b' : '<html>'} kina jina lake`,
  }));
  expect(maskedIn(JSON.stringify(entries, undefined, 2))).toEqual([entries[6]?.pass]);
});

it('distinguishes a translation in an unlisted language from a password by the entries around it', () => {
  const around = (others: string[], value: string) => JSON.stringify({ ...others, smtp_password: value }, undefined, 2);
  const messages = ['Hifadhi mabadiliko', 'Jina la mtumiaji', 'Futa akaunti', 'Ingia tena', 'Anwani ya seva'];
  expect(maskedIn(around(messages, 'Nenosiri'))).toEqual([]);
  expect(maskedIn(around(['db.invalid', '5432', 'ana', 'shop', 'true'], 'Nenosiri'))).toEqual(['Nenosiri']);
  expect(maskedIn(around(messages, 'Nenosiri73'))).toEqual(['Nenosiri73']);
});
