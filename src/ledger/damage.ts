export const DAMAGE_HINT = 'Run `docket ledger verify`, and restore the store from a backup.';
