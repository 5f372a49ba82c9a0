import { stdnum } from 'stdnum';
import { behind, isAt, raw } from '../patterns.ts';
import type { Detector } from '../types.ts';
import { numberDetector, shortenings, standingAlone } from './numbers.ts';

interface Scheme {
  /** The validator's country and name in the stdnum library. */
  validator: `${string}.${string}`;
  /** A layout that is distinctive enough to count anywhere. */
  layout?: string;
  /**
   * The labels that must precede a number written as plain digits, because one in ten numbers passes a check digit by
   * chance.
   */
  labels?: string;
}

const SOCIAL_SECURITY: Scheme = { validator: 'US.ssn', layout: raw`\d{3}-\d\d-\d{4}`, labels: 'ssn|social.security' };

const NATIONAL_IDS: Scheme[] = [
  { validator: 'AU.tfn', labels: 'tfn|tax.file' },
  { validator: 'BE.nn', layout: raw`\d\d\.\d\d\.\d\d-\d{3}\.\d\d`, labels: 'rijksregister|niss|insz' },
  { validator: 'BR.cpf', layout: raw`\d{3}\.\d{3}\.\d{3}-\d\d`, labels: 'cpf' },
  { validator: 'CA.sin', labels: 'sin|nas|social.insurance' },
  { validator: 'CH.ssn', layout: raw`756\.\d{4}\.\d{4}\.\d\d`, labels: 'ahv|avs' },
  { validator: 'CL.run', layout: raw`\d\d?\.\d{3}\.\d{3}-[\dkK]`, labels: 'rut' },
  { validator: 'CN.ric', layout: raw`[1-8]\d{5}(?:19|20)\d{9}[\dXx]` },
  { validator: 'DE.idnr', labels: 'steuer.?id|idnr|identifikationsnummer' },
  { validator: 'ES.dni', layout: raw`\d{8}-?[A-Z]` },
  { validator: 'ES.nie', layout: raw`[XYZ]-?\d{7}-?[A-Z]` },
  { validator: 'FI.hetu', layout: raw`\d{6}[-+A]\d{3}[\dA-Y]` },
  {
    validator: 'FR.nir',
    layout: raw`[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d`,
    labels: 'nir|insee|s[eé]curit[eé].sociale',
  },
  { validator: 'IL.idnr', labels: 'teudat.zehut' },
  { validator: 'IN.aadhaar', labels: 'aadhaa?r' },
  { validator: 'IT.codicefiscale', layout: raw`[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]` },
  { validator: 'KR.rrn', layout: raw`\d{6}-[1-8]\d{6}` },
  { validator: 'MX.curp', layout: raw`[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d` },
  { validator: 'NL.bsn', labels: 'bsn|burgerservice' },
  { validator: 'NO.fodselsnummer', labels: 'f(?:ø|oe?)dselsn|fnr' },
  { validator: 'PL.pesel', labels: 'pesel' },
  { validator: 'PT.nif', labels: 'nif|contribuinte' },
  { validator: 'RO.cnp', labels: 'cnp' },
  { validator: 'SE.personnummer', layout: raw`(?:19|20)?\d{6}[-+]\d{4}`, labels: 'personn(?:umme)?r' },
  { validator: 'TR.tckimlik', labels: 'kimlik|tckn' },
  { validator: 'ZA.idnr', labels: '(?:sa|rsa|african).id' },
];

const DIGITS = standingAlone(raw`\d(?:[ .-]?\d){7,14}`);
const GENERAL_LABELS = 'national.?id|tax.?id';

function detectorsOf(kind: string, { validator, layout, labels }: Scheme): Detector[] {
  const [country = '', name = ''] = validator.split('.');
  const valid = (number: string) => (stdnum[country]?.[name]?.validate(number).isValid ? number : undefined);
  const label = behind(raw`(?<![a-z])(?:${labels}|${GENERAL_LABELS})[^\d\n]{0,24}`, 'i');
  const labelled = numberDetector(kind, DIGITS, (digits, text, start) =>
    isAt(label, text, start) ? shortenings(digits).find(valid) : undefined,
  );
  return [...(layout ? [numberDetector(kind, standingAlone(layout), valid)] : []), ...(labels ? [labelled] : [])];
}

function detectorOf(kind: string, schemes: Scheme[]): Detector {
  const detectors = schemes.flatMap((scheme) => detectorsOf(kind, scheme));
  return (text) => (/\d{3}/.test(text) ? detectors.flatMap((detect) => detect(text)) : []);
}

export const findSocialSecurityNumbers = detectorOf('ssn', [SOCIAL_SECURITY]);
export const findNationalIds = detectorOf('national-id', NATIONAL_IDS);
