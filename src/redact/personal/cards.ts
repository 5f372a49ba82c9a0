import { anyOf, raw } from '../patterns.ts';
import { compact, numberDetector, standingAlone } from './numbers.ts';

const LAYOUT = standingAlone(anyOf(raw`\d{13,19}`, raw`\d{4}(?:[ -]\d{4}){3}`, raw`\d{4}[ -]\d{6}[ -]\d{4,5}`));
const ISSUERS = {
  visa: raw`4(?:\d{12}|\d{15}|\d{18})`,
  mastercard: raw`(?:5[1-5]|2[2-7])\d{14}`,
  americanExpress: raw`3[47]\d{13}`,
  dinersClub: raw`3[0689]\d{12,14}`,
  jcb: raw`35\d{14,17}`,
  discoverAndUnionPay: raw`6[0245]\d{14,17}`,
};
const ISSUED = new RegExp(`^${anyOf(...Object.values(ISSUERS))}$`);

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

export const findCards = numberDetector('card', LAYOUT, (number) =>
  ISSUED.test(compact(number)) && passesLuhn(compact(number)) ? number : undefined,
);
