import { splitWords } from '../base/index.ts';

// Irregular word forms, which a stemmer cannot connect. A question may say "when did she buy" where the message said
// "bought".
const FORMS = `become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  child children kids, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
  fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
  get got gotten, give gave given, go went gone, grow grew grown, hear heard, hold held, keep kept, know knew known,
  lead led, leave left, lose lost, make made, man men, meet met, pay paid, person people, ride rode ridden, run ran,
  say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken,
  spend spent, stand stood, steal stole stolen, swim swam, take took taken, teach taught, tell told, think thought,
  throw threw thrown, tooth teeth, understand understood, wear wore worn, win won, woman women, write wrote written`;

const FAMILIES = new Map(
  FORMS.split(',').flatMap((family) => {
    const forms = splitWords(family);
    return forms.map((form) => [form, forms]);
  }),
);

/** Returns the other irregular forms of the question's words. */
export function otherForms(question: string): string[] {
  const words = new Set(splitWords(question.toLowerCase()));
  return [...new Set([...words].flatMap((word) => FAMILIES.get(word) ?? []))].filter((form) => !words.has(form));
}
