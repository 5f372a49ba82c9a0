const SESSION = '(?:session|conversation|chat)';

const RESUMES = new RegExp(
  [
    String.raw`\bwhere (?:did |had |have )?(?:we|i|you)(?:'d|'ve| had| have| last)? (?:le(?:ft|ave) (?:it |things )?off|stop(?:ped)?\W*$)`,
    String.raw`\bwhere (?:were we|was i|we were)\W*$`,
    String.raw`\bwhat (?:were|was|did|have) (?:we|i|you) (?:last |been )?(?:working on|work on|doing|do|done|get done)(?: last| last time| yesterday| before| earlier| so far)?\W*$`,
    String.raw`\b(?:continue|resume|pick up|carry on|finish|recap|summari[sz]e|happened|do|did)\b[^.?!]{0,40}\b(?:(?:the|our|my|from) (?:last|previous) ${SESSION}\W*$|from (?:last time|yesterday)|yesterday's work|(?:our|the) (?:previous|earlier) work)`,
    String.raw`^(?:ok(?:ay)?,? |please |let's )*(?:continue|resume|carry on|keep going|catch me up|what's (?:next|left))(?: (?:the |our )?work(?:ing)?)?(?:,? please)?\W*$`,
  ].join('|'),
  'i',
);
const MAX_OPENING_LENGTH = 300;

/** Checks whether a request refers to the last session without naming its subject, so that no search could find it. */
export const asksToResume = (text: string): boolean =>
  text
    .slice(0, MAX_OPENING_LENGTH)
    .replaceAll('’', "'")
    .split(/(?<=[.?!])\s+|\n/)
    .some((sentence) => RESUMES.test(sentence.trim()));
