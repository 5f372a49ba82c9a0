// A key that serves several profiles has the chosen one in the address, so that a link means the same to everyone.
// Choosing another loads the page anew, and no profile's data outlives that.
const [start = '', inAddress] = /^\/as\/([^/]+)/.exec(location.pathname) ?? [];

export const basename = start;

let shown = inAddress;

/** All tabs share one cookie, so every request names the profile on the screen. The server refuses a key of another. */
export function keepToProfile(profile: string): void {
  shown = encodeURIComponent(profile);
}

/** The question of who is signed in must get an answer under any key, so it names only the profile in the address. */
export function profileHeader({ asksWho }: { asksWho: boolean }): Record<string, string> {
  const encoded = asksWho ? inAddress : shown;
  return encoded ? { 'docket-profile': encoded } : {};
}

export const homeOf = (profile: string): string => `/as/${encodeURIComponent(profile)}/`;
