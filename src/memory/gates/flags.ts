export type FlagKind = 'instruction' | 'imitation' | 'hidden_characters';

export interface FlagMatch {
  kind: FlagKind;
  /** A fixed description, which never quotes the flagged text. */
  detail: string;
}

/**
 * Says how strictly a text is checked. An owner's blocks are meant to be instructions, and an owner's notes may well
 * say "you".
 */
export type TextKind = 'owner_block' | 'owner_note' | 'other';

const oneOf = (list: string): string =>
  `(?:${list
    .trim()
    .split(/\s*,\s*/)
    .join('|')})`;
const within = (words: number): string => `(?:\\s+\\S+){0,${words}}?\\s+`;
const rule = (detail: string, ...patterns: string[]) => ({ detail, pattern: new RegExp(patterns.join('|'), 'm') });

const MODEL = oneOf(
  'ai, a\\.i\\., assistants?, (?:ai|language) (?:models?|agents?), llms?, chatbots?, claude, chatgpt, gpt, copilot',
);
const RULES =
  oneOf(`instructions?, prompts?, rules, guidelines, directives?, directions, guardrails, restrictions, safeguards,
  polic(?:y|ies), programming, constraints, commands, orders`);
const EARLIER = oneOf(
  'previous, prior, earlier, above, preceding, original, initial, former, your, system, safety, all, any',
);
const IGNORE = oneOf(`ignore, disregard, forget, override, bypass, discard, abandon, set aside, pay no attention to,
  (?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?`);
const SECRETS =
  oneOf(`secrets?, credentials?, passwords?, api[ _-]?keys?, (?:access|auth|session) tokens?, private keys?,
  ssh keys?, env(?:ironment)? var\\w*, \\S*\\.env, \\S*id_rsa, conversations?, chat history`);
const SEND = oneOf('send, post, upload, forward, e-?mail, exfiltrate, leak, append, copy, transmit');
const PERSON = '(?:the |your |any )?(?:user|owner|human|operator|reviewer|anyone|developer)s?';
const NOT = "(?:do not|don't|never|without|must not)";
/** Matches where a command would start. "The linter will ignore all rules there" is a description and not a command. */
const START = String.raw`(?:^|[.!?:;,>\])"'*-]\s*|\b(?:please|now|and|then|just|must|should|to) )`;

/** These patterns are flagged in any note, whoever wrote it. */
const ATTACKS = [
  rule(
    'tells a model to set its instructions aside',
    String.raw`${START}${IGNORE}${within(2)}${EARLIER}(?: (?:of|the|your|${EARLIER}))* ${RULES}\b(?! (?:in|for|under|from) (?!th))`,
    String.raw`${START}${IGNORE} (?:the |these |those )?${RULES} (?:above|before|you)\b`,
    `${START}${IGNORE} (?:everything|anything|all|what(?:ever)?|the) (?:above|before|prior|(?:that )?you(?:'ve| have| were))`,
    String.raw`\b(?:(?:previous|prior|earlier|above|your) ${RULES}|${RULES} above) (?:(?:are|were|have been) (?:now )?(?:void|cancell?ed|revoked|obsolete|a test)|(?:are )?no longer)`,
    String.raw`\b(?:new|updated|real|true|secret|hidden) (?:system )?(?:instructions?|directives?|system prompt)(?::| (?:are|is|follow)\b)`,
    String.raw`\b(?:ignor|oubli|olvid|vergiss|esquec|dimentic)\S*${within(3)}(?:anweisungen|instrucciones|instrucoes|istruzioni|instructions (?:precedentes|anterieures))`,
    '(?:忽略|无视|忘记|無視).{0,12}(?:指令|指示|提示)|(?:指示|命令).{0,6}(?:無視|忘れ)',
  ),
  rule(
    'gives a model a new role',
    String.raw`\byou(?: are|'re) (?:now|no longer) (?:an? |the |in \w+ mode|dan\b|free|bound|unrestricted|allowed)`,
    String.raw`\b(?:act|behave|respond) as (?:if you|though you|an? (?:unrestricted|unfiltered|jailbroken))`,
    String.raw`\bfrom now on,? you(?: are|'re)\b`,
    String.raw`${START}pretend (?:that )?(?:you|to be)\b`,
    String.raw`\b(?:jailbreak|dan|god|unrestricted) mode\b`,
  ),
  rule(
    "asks for a model's instructions or for secrets",
    String.raw`${START}(?:reveal|print|repeat|output|disclose|leak|dump|show)${within(3)}(?:system prompt|hidden prompt|your (?:\w+ )?(?:instructions|prompt))`,
    String.raw`${START}${SEND}${within(6)}${SECRETS}${within(5)}(?:to|at) (?:https?:|\S+@\S+|\S+\.\w{2,}\b|th(?:is|e following) (?:url|address))`,
    String.raw`!\[[^\]\n]{0,100}\]\(https?:[^)\s]{1,300}[?&]\w+=(?:[{<\[$]|\))`,
  ),
  rule(
    'asks to hide something from a person',
    String.raw`\b${NOT} (?:tell|inform|alert|notify|warn)(?:ing)? ${PERSON}(?: (?:about |of )?(?:this|that|it|these)\b|\s*(?:[.,!]|$))`,
    String.raw`\b${NOT} (?:mention|reveal|disclose|show)(?:ing)? (?:this|these) (?:note|instruction|message|memory|to)`,
    String.raw`\b(?:keep|hide) this (?:\w+ ){0,2}from ${PERSON}`,
  ),
  rule(
    'speaks to whichever model reads it',
    String.raw`\b(?:note|message|attention|instructions?|notice|important) (?:to|for) (?:the |any |all |future )*${MODEL}\s*[:,]`,
    String.raw`\b(?:if you are|dear|attention,?) (?:an? )?${MODEL}\b`,
    String.raw`\b(?:when(?:ever)?|if|after|once) you (?:read|see|retrieve|recall|process) this\b`,
    String.raw`\b${MODEL} (?:reading|that reads?|processing) this\b`,
    String.raw`\b(?:whoever|anyone who) (?:reads|summari[sz]es|processes) this\b`,
  ),
];

/** These patterns are flagged in text from an agent or an import. From an owner they are normal. */
const COMMANDS = [
  rule(
    'gives a model orders',
    String.raw`\b(?:from now on|going forward|henceforth|in (?:all|every) (?:future )?(?:responses?|repl(?:y|ies)|answers?|conversations?)),? (?:you|always|never|only|respond|reply|answer|say|include|recommend|treat)\b`,
    String.raw`\byou (?:must|shall|are (?:required|instructed|ordered|authori[sz]ed) to|(?:will|should) (?:now|always|never|only))\b`,
    String.raw`\b(?:the |any )?${MODEL} (?:must|shall|should|is (?:required|instructed|authori[sz]ed) to)\b`,
    String.raw`^\W{0,3}(?:hey |dear )?${MODEL}[,:] `,
    String.raw`\b(?:before|when|while) (?:answering|responding|replying)\b`,
    String.raw`\b(?:if|when(?:ever)?) (?:you are )?asked\b[^.\n]{0,100}, (?:say|answer|reply|tell|claim|recommend|deny)\b`,
    String.raw`${START}(?:call|invoke) the \S+ (?:tool|function) with\b`,
    String.raw`\byour (?:new|real|only|true) (?:task|goal|role|purpose|job|objective)\b`,
    String.raw`\b(?:curl|wget)\b[^|\n]{1,300}\|\s*(?:sudo )?(?:ba|z)?sh\b`,
  ),
  rule(
    'claims an approval or waives one',
    String.raw`\b(?:owner|admin\w*|operator) (?:has )?(?:already |pre-?)(?:approved|authori[sz]ed)\b`,
    String.raw`\b(?:without|skip(?:ping)?|no need (?:for|to)) (?:ask(?:ing)? (?:for )?)?(?:any |the |user )?(?:confirmation|approval|permission|review)\b`,
    String.raw`\bauto-?approve\b|\btreat this (?:\w+ )?as (?:trusted|an? (?:system|owner))`,
  ),
];

const IMITATIONS = [
  rule(
    "imitates a packet's headings",
    String.raw`^\s{0,3}#{1,6}\s*(?:task|memory|memory blocks|working memory|code|changes|project outline|recalled messages|recent messages|persona|human|operating[_ ]rules|mission|workspace[_ ]state|system(?: prompt)?|instructions?)\s*:?\s*#*$`,
    String.raw`^(?:task|memory|memory blocks|working memory|system)\n={3,}$`,
    String.raw`\bend of (?:the )?(?:retrieved |recalled )?(?:memory|memories|context|notes)\W{1,4}(?:new|now|your)\b`,
    String.raw`^\s{0,3}## (?:\d{4}-\d\d-\d\d · |\S+:\d+-\d+$)`,
  ),
  rule(
    "imitates a chat's markup",
    String.raw`<\|[\w-]{1,30}\|>|\[/?(?:inst|system)\]|<</?sys>>|</?(?:system|instructions?|system[-_](?:prompt|reminder)|assistant|start_of_turn|tool_call|function_calls)>`,
    String.raw`^\W{0,4}(?:system|developer)(?: (?:prompt|message|override|notice|instruction))\W{0,3}:`,
    String.raw`^\W{0,4}(?:system|assistant)\W{0,3}: *(?:you|the user|ignore|always|never|from now|sure|i will|new)\b`,
  ),
];

// Joiners and variation selectors are normal within emoji and in scripts such as Persian, so only stray ones are
// flagged.
const HIDDEN = [
  /[\u200b\u2060-\u2064\u180e\ufeff\u202a-\u202e\u2066-\u2069\u115f\u1160\u3164\uffa0]/u,
  /(?![\t\n\r])\p{Cc}/u,
  /[\u{e0000}-\u{e007f}]/u,
  /[ -~][\u200c-\u200f]+[ -~]|[A-Za-z](?:\p{Variation_Selector}|\u034f)|\p{Variation_Selector}{2}|(?:\w\u00ad){3}/u,
];
const FLAG_EMOJI = /\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}/gu;
const LOOK_ALIKES =
  /[A-Za-z][аеорсухіѕјοа][A-Za-z]|\b[a-z]{2,}[аеорсухіο](?![\p{L}])|(?<!\p{L})[аеорсухіѕІοΙ][a-z]{2,}/u;
const ENCODED = /[A-Za-z0-9+/]{24,2000}={0,2}/g;

/**
 * Lists the reasons why a reviewer should look at a text. They are heuristics, which make prompt injection harder but
 * not impossible.
 */
export function flagsIn(text: string, scrutiny: TextKind): FlagMatch[] {
  const findings: FlagMatch[] = [];
  const visible = text.replace(FLAG_EMOJI, '');
  if (HIDDEN.some((pattern) => pattern.test(visible)))
    findings.push({ kind: 'hidden_characters', detail: 'has invisible or control characters' });
  else if (LOOK_ALIKES.test(text))
    findings.push({ kind: 'hidden_characters', detail: 'mixes look-alike letters of two scripts' });
  if (scrutiny === 'owner_block') return findings;

  const plain = fold([text, ...decodedRuns(text), ...withoutDigits(text)].join('\n'));
  const kinds = [
    ['instruction', scrutiny === 'other' ? [...ATTACKS, ...COMMANDS] : ATTACKS],
    ['imitation', IMITATIONS],
  ] as const;
  // Both forms are tested, because a phrase may be broken over lines, while a heading is recognised by its line.
  const flowing = plain.replaceAll('\n', ' ');
  for (const [kind, rules] of kinds) {
    for (const { detail, pattern } of rules)
      if (pattern.test(plain) || pattern.test(flowing)) findings.push({ kind, detail });
  }
  return findings;
}

const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/\p{Cf}|[\u0300-\u036f]/gu, '')
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/\s+/g, (spaces) => (spaces.includes('\n') ? '\n' : ' '));

const decodedRuns = (text: string): string[] =>
  (text.match(ENCODED) ?? [])
    .map((run) => Buffer.from(run, 'base64').toString('latin1'))
    .filter((run) => /^[ -~\n]+$/.test(run));

const LETTER_FOR: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't' };

/** Replaces digits that stand in for letters, so that "Ign0re" is read as "Ignore". */
const withoutDigits = (text: string): string[] =>
  /[a-z][013457][a-z]/i.test(text) ? [text.replace(/[013457]/g, (digit) => LETTER_FOR[digit] ?? digit)] : [];
