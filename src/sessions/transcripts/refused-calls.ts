/** A transcript has no field that says a call never ran, so this goes by the words of Docket's hooks and of the agents. */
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
/** An agent puts at most a short label before the reason. */
const LONGEST_START = 200;

/** Whether a tool's result says that the call was refused, in which case it changed no file. */
export const isRefusal = (result: string): boolean => REFUSAL.test(result.slice(0, LONGEST_START));
