import type { ExclusionCause } from './left-out.ts';

/**
 * A file's text, or the cause for leaving it out. A generated or minified file has both, because retrieval skips it but
 * a task can name it. `note` is a remark for the receipt, set when the text may have been decoded wrongly.
 */
export type FileContent =
  | { text: string; cause?: ExclusionCause; note?: string }
  | { text?: undefined; cause: ExclusionCause; note?: undefined };
