import { isValidIBAN } from 'ibantools';
import { raw } from '../patterns.ts';
import { compact, numberDetector, shortenings, standingAlone } from './numbers.ts';

const LAYOUT = standingAlone(raw`[A-Za-z]{2}\d\d(?:[ \u00a0-]?[A-Za-z\d]){11,30}`);

export const findIbans = numberDetector('iban', LAYOUT, (candidate) =>
  shortenings(candidate).find((number) => isValidIBAN(compact(number))),
);
