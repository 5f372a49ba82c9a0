import { DocketError } from '../base/index.ts';

export const DAMAGE_HINT = 'Run `docket ledger verify`, and restore the store from a backup.';

/**
 * The placeholder for a text or an entry that fails its integrity check, if the caller has asked for that in place of
 * an error.
 */
export const DAMAGED = '[damaged]';

/** Checks whether an error reports damaged data, as opposed to a store that cannot be reached. */
export const isDamage = (error: unknown): boolean => error instanceof DocketError && error.hint === DAMAGE_HINT;
