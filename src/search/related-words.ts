import { countTerms } from '../base/index.ts';
import type { Question } from './question.ts';

/**
 * Each line is one topic. People ask about themselves with the words before the colon, and state the answer with those
 * after it.
 */
const TOPICS = `
  live stay home city address town apartment flat house neighbourhood neighborhood near nearby local: live home city address moved reside relocated
  work job employer company occupation profession business office commute: work job employer employed occupation profession career hired business
  boss manager supervisor supervise: boss manager supervisor reports
  doctor gp physician: doctor gp physician dr
  school class lesson student study teach: school class teach study university course
  gym workout exercise train sport: gym workout exercise training
  phone mobile: phone iphone android
  deadline due launch: deadline due launch
  eat diet dietary food cook recipe dinner lunch meal restaurant: diet vegetarian vegan pescatarian intolerant halal kosher
  drive car vehicle van truck: drive car vehicle van truck
  pet animal: pet dog cat puppy kitten
  medication medicine meds pill drug prescription: medication medicine prescribed dose mg pill takes
  married spouse partner wife husband relationship dating ex girlfriend boyfriend single: married spouse partner wife husband girlfriend boyfriend engaged divorced
  kid child children: child children kid son daughter baby
  family: wife husband partner son daughter mother father sister brother
  age birthday born: age birthday born
`
  .trim()
  .split('\n')
  .map((line) => line.split(':'))
  .map(([asked = '', stated = '']) => ({ asked: new Set(countTerms(asked).keys()), stated }));

/** Lets a personal question find a fact that has other words for its topic, as "Where do I live?" finds "moved to Porto". */
export function withRelatedWords(question: Question): Question {
  if (!question.isPersonal) return question;
  const related = question.subject.map((terms) =>
    TOPICS.filter(({ asked }) => asked.has(terms[0] ?? ''))
      .map(({ stated }) => stated)
      .join(''),
  );
  return {
    ...question,
    query: question.query + related.join(''),
    subject: question.subject.map((terms, at) => [...terms, ...countTerms(related[at] ?? '').keys()]),
  };
}
