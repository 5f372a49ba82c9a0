import { type CountryCode, isPossiblePhoneNumber, isValidPhoneNumber } from 'libphonenumber-js/max';
import { behind, isAt, listOf, raw } from '../patterns.ts';
import { numberDetector, shortenings, standingAlone } from './numbers.ts';

const CANDIDATE = standingAlone(raw`(?:\(?\+|\()?\d(?:[ \u00a0.()/-]{0,3}\d){6,16}`);
const INTERNATIONAL = /^\(?\+|^00[1-9]\d{0,2}[ -]/;
const NORTH_AMERICAN = /^(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}$/;
/** A national number is recognised by a trunk prefix and a separator, or by an area code in brackets. */
const NATIONAL = /^0[1-9]\d{0,3}[ ./-]+\d\d|^(?:8 ?)?\(\d{2,5}\) ?\d/;
const DATE = /^\d\d([./-])\d\d\1\d{2,4}(?: |$)/;
const AFTER_LABEL = behind(
  raw`(?:phone|\btel|tel[eé]fon[eo]?|mobile?|\bcell|celular|\bfax|whatsapp)(?:[ _]?n(?:umber|o))?\W{1,6}`,
  'i',
);
/** A national number does not name its country, so it is checked against the numbering plans of these countries. */
const COUNTRIES = listOf(
  'US GB DE FR IT ES PT NL BE CH AT SE PL RU UA TR IN CN JP KR ID AU NZ BR MX AR ZA NG',
) as CountryCode[];

const withPlus = (number: string): string => number.replace(/^\(\+|^00/, '+');

function phoneIn(candidate: string, text: string, start: number): string | undefined {
  const numbers = shortenings(candidate);
  if (INTERNATIONAL.test(candidate)) {
    // New ranges of numbers come into use before the library knows them, so the right length is enough after a plus.
    const isValid = (number: string) => isValidPhoneNumber(withPlus(number));
    return numbers.find(isValid) ?? numbers.find((number) => isPossiblePhoneNumber(withPlus(number)));
  }
  const northAmerican = numbers.find((number) => NORTH_AMERICAN.test(number));
  const isLabelled = isAt(AFTER_LABEL, text, start);
  if (northAmerican || DATE.test(candidate) || !(isLabelled || NATIONAL.test(candidate))) return northAmerican;
  return numbers
    .filter((number) => number.replace(/\D/g, '').length >= (isLabelled ? 8 : 9))
    .find((number) => COUNTRIES.some((country) => isValidPhoneNumber(number, country)));
}

export const findPhones = numberDetector('phone', CANDIDATE, phoneIn);
