import { termsOfWord } from '../../base/index.ts';

/**
 * The terms of words that appear in any bug report or request. Many are rare in code, so the index would treat them as
 * keywords. They get little weight in a search, and are not reported as missing from a project.
 */
export const REPORT_TERMS: ReadonlySet<string> = new Set(
  `able actual actually add additional after allow already alternative always anything appear avoid before behavior
  behaviour believe better broken bug cannot case cause change chore clearly consider correct correctly currently
  describe description desired different doing done easily easy either else etc even ever every everything exactly
  example exist expect explain fail feat feature fine fix following get gh give go going good got great guess happen
  happy hello help hi however idea ideally implement improve incorrect incorrectly instead introduce issue keep know let
  like likely little look lot made make many maybe mean minimal motivation need never new nice nothing notice now often
  ok one perhaps please possible pr pretty previously prior probably problem properly proposal propose quite rather really
  reason refactor related reproduce reproduction say see seem similar simple simply since solution solve someone
  something sometimes still suggest support suppose sure thank thanks thing think though tried try understand unexpected
  unfortunately use useful want way well whether wish within without wonder work workaround wrong yet`
    .split(/\s+/)
    .flatMap(termsOfWord),
);
