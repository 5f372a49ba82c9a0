/** The guard's levels, from the mildest to the strictest. */
export const LEVELS = ['allow', 'log', 'confirm', 'confirm_sensitive', 'verify', 'block'] as const;
