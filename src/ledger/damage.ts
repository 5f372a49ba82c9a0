export const DAMAGE_HINT = 'Run `docket ledger verify`, and restore the store from a backup.';

/** Stands for a text or an entry that fails its check, where the caller has asked for that instead of an error. */
export const DAMAGED = '[damaged]';
