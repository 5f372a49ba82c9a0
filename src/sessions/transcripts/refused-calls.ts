/** Matches the wording with which Docket's hooks and the agents refuse a call. Transcripts have no field for this. */
const REFUSAL = new RegExp(
  [
    'Docket denied this call',
    'Docket rates this call as',
    "Docket's guard failed",
    '^<tool_use_error>',
    "^The user doesn't want to proceed with this tool use",
    '^(exec command|patch) rejected by user',
    '^The user rejected permission',
    String.raw`\[Operation Cancelled\] Reason: User`,
  ].join('|'),
);
/** Only the start of a result is searched, because an agent puts at most a short label before the reason. */
const MAX_SEARCHED_LENGTH = 200;

/** Checks whether a tool result says that the call was refused, in which case the call changed no file. */
export const isRefusal = (result: string): boolean => REFUSAL.test(result.slice(0, MAX_SEARCHED_LENGTH));
