/** The kinds of personal data that `redaction.personal` can turn on. */
export const PERSONAL_KINDS = ['email', 'phone', 'card', 'iban', 'ssn', 'national-id', 'ip'] as const;

export type PersonalKind = (typeof PERSONAL_KINDS)[number];
