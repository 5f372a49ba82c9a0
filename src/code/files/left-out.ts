import type { Exclusion } from '../../context/index.ts';

/** Every cause for leaving a file out, with the receipt's reason code and the explanation for the user. */
const CAUSES = {
  forbidden: ['forbidden_path', 'it is a forbidden path, and is never read'],
  localOnly: ['local_only', 'config marks it localOnly; it needs a local model or --local'],
  wasForbidden: ['forbidden_path', 'it was moved from a forbidden path'],
  wasLocalOnly: ['local_only', 'it was moved from a path that config marks localOnly'],
  excluded: ['scope', 'it matches an exclude pattern'],
  outOfScope: ['scope', 'it is outside the roots or include patterns'],
  gitIgnored: ['ignored', "git's ignore rules cover it"],
  docketIgnored: ['ignored', '.docketignore covers it'],
  binary: ['binary', 'it is not text'],
  tooLarge: ['too_large', 'it is larger than maxFileBytes'],
  generated: ['generated', 'a tool made it'],
  minified: ['generated', 'it is minified'],
  linkOut: ['link', 'it is a link that leads out of the project or nowhere'],
  linkIn: ['link', "it is a link, and its target counts under the target's own path"],
  special: ['special_file', 'it is a socket, a pipe or a device'],
  unreadable: ['unreadable', 'it vanished or cannot be read'],
  badNotebook: ['unreadable', 'it is not a valid notebook'],
  scanned: ['unreadable', 'it is scanned: it has images, and no text'],
  encrypted: ['unreadable', 'it is encrypted with a password'],
  damaged: ['unreadable', 'it is damaged, or is not in the format that its name says'],
  noText: ['unreadable', 'it has no text that can be read'],
  documentTooLarge: ['too_large', 'it is over the limit of a document for pages, unpacked size or time'],
} as const;

export type ExclusionCause = keyof typeof CAUSES;

/** Builds the receipt entry for a file that is left out. */
export function leftOut(path: string, cause: ExclusionCause): Exclusion & { path: string; detail: string } {
  const [reason, detail] = CAUSES[cause];
  return { kind: 'code', path, reason, detail };
}
