/** The words for a password or a secret in languages other than English, as they appear in names and labels. */
import { anyOf, listOf } from './patterns.ts';

/**
 * In each entry, `_` matches any separator or none. Forms without accents are listed because programmers often omit
 * them.
 */
const PASSWORD_WORDS = listOf(`
  passwort kennwort wachtwoord senha palavra_passe contraseña contrasena contrasenya contrasinal mot_de_passe
  lösenord losenord passord adgangskode salasana hasło haslo heslo geslo lozinka jelszó jelszo şifre sifre
  kata_sandi mật_khẩu mat_khau пароль парола лозинка κωδικός 密码 密碼 口令 パスワード 비밀번호 סיסמה كلمة_المرور पासवर्ड รหัสผ่าน
`);
const SECRET_WORDS = listOf('secreto secreta secrete secrète segredo segreto geheimnis sekret секрет 密钥 秘钥 密鑰');
/** These words also mean "key" or "word" in general, so they are weaker evidence of a secret. */
const AMBIGUOUS_WORDS = listOf('clave chave chiave parola parolă mdp schlüssel schluessel');

const ALL_WORDS = [...PASSWORD_WORDS, ...SECRET_WORDS, ...AMBIGUOUS_WORDS];
const isAscii = (word: string): boolean => /^\w+$/.test(word);
const anySpelling = (words: string[]): string => anyOf(...words.map((word) => word.replaceAll('_', '[ _.-]?')));

/** The last part of each ASCII word, for use as a cue. */
export const ASCII_HINTS = ALL_WORDS.filter(isAscii).map((word) => word.slice(word.lastIndexOf('_') + 1));
export const NON_ASCII_WORD = anySpelling(ALL_WORDS.filter((word) => !isAscii(word)));

/** Matches any of the words, even inside a longer one, so that compounds and inflected forms count. */
export const FOREIGN_SECRET_WORD = new RegExp(anySpelling(ALL_WORDS), 'i');

const TRANSLATIONS: [RegExp, string][] = [
  [new RegExp(anySpelling(PASSWORD_WORDS), 'gi'), 'password'],
  [new RegExp(anySpelling(SECRET_WORDS), 'gi'), 'secret'],
  [new RegExp(anySpelling(AMBIGUOUS_WORDS), 'gi'), 'passkey'],
];

/** Replaces each foreign word with its English equivalent, unless it is only the start of a longer word. */
export function translated(name: string): string {
  if (!FOREIGN_SECRET_WORD.test(name)) return name;
  return TRANSLATIONS.reduce(
    (result, [pattern, english]) =>
      result.replace(pattern, (word: string, at: number) => {
        const goesOn = word === word.toUpperCase() ? /[A-Z]/ : /[a-z]/;
        return goesOn.test(result.charAt(at + word.length)) ? word : `_${english}_`;
      }),
    name,
  );
}
