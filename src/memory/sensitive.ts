const HEALTH = String.raw`medicat\w+|medicine|prescri\w+|diagnos\w+|\d+ ?mg|pills?|tablets?|inhaler|insulin|inject\w+|dos(?:e|age)|disorder|disease|syndrome|diabet\w+|asthma|epilep\w+|adhd|autis\w+|ptsd|depress\w+|anxiety|bipolar|hiv|cancer|surgery|therap\w+|psychiatr\w+|counsel+\w+|rehab|sober|addict\w+|pregnan\w+|ivf|miscarr\w+|abortion|(?:takes|taking|is on) \w+(?:ium|ine?|pam|lam|pram|pril|tan|zole|ol|one|ide|ate|mab)`;
const IDENTITY = String.raw`gay|lesbian|bisexual|transgender|religio\w+|muslim|jewish|christian|catholic|hindu|votes?|voted|asylum|immigra\w+|visa`;
const MONEY_AND_LAW = String.raw`salary|earns|income|debts?|owes|loan|arrears|overdraft|bankrupt\w*|gambl\w+|convict\w+|arrest\w+|prison|lawsuit|divorc\w+|affair`;
const SENSITIVE = new RegExp(String.raw`\b(?:${HEALTH}|${IDENTITY}|${MONEY_AND_LAW})\b`, 'i');

/**
 * Checks, by its words, whether a fact is about health, beliefs, money or the law. Such a fact should appear only when
 * it is clearly relevant.
 */
export const isSensitive = (text: string): boolean => SENSITIVE.test(text);
