// A key that serves several profiles has the chosen one in the address, so that a link means the same to everyone.
// Choosing another loads the page anew, and no profile's data outlives that.
const [start = '', encoded] = /^\/as\/([^/]+)/.exec(location.pathname) ?? [];

export const basename = start;

export const profileHeader: Record<string, string> = encoded ? { 'docket-profile': encoded } : {};

export const homeOf = (profile: string): string => `/as/${encodeURIComponent(profile)}/`;
