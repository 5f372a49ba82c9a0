/** English function words. They are indexed like any word, and only left out of queries. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about again all also am an and any are aren as at be because been being both but by can could couldn d did didn do
  does doesn doing don each for from had hadn has hasn have haven having he her here hers herself him himself his how i
  if in into is isn it its itself just ll m may me might more most much must my myself no nor not of on only or other our
  ours ourselves re s she should shouldn so some such t than that the their theirs them themselves then there these they
  this those through to too us ve very was wasn we were weren what when where which while who whom whose why will with
  would wouldn you your yours yourself`.split(/\s+/),
);
