// For a key that serves several profiles, the chosen profile is part of the URL, so that links can be shared.
// Switching profiles reloads the page, which discards the previous profile's data.
const [start = '', profileInUrl] = /^\/as\/([^/]+)/.exec(location.pathname) ?? [];

export const basename = start;

let pinnedProfile = profileInUrl;

/**
 * Makes every later request name this profile. All tabs share one cookie, so the server must be able to refuse the
 * request if another tab has since signed in to a different profile.
 */
export function pinProfile(profile: string): void {
  pinnedProfile = encodeURIComponent(profile);
}

/**
 * Returns the header that names the profile. The request for the signed-in user must succeed with any key, so it names
 * a profile only if the URL does.
 */
export function profileHeader({ isIdentityRequest }: { isIdentityRequest: boolean }): Record<string, string> {
  const encoded = isIdentityRequest ? profileInUrl : pinnedProfile;
  return encoded ? { 'docket-profile': encoded } : {};
}

export const pathToProfile = (profile: string): string => `/as/${encodeURIComponent(profile)}/`;
