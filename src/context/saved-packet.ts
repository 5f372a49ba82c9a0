const AS_XML = /^<packet>\r?\n<(?:section title="|task><!\[CDATA\[)/;
const AS_JSON = /^\{\s*"id": "\w+",\s*"createdAt": "[^"]+",\s*"hash": "[0-9a-f]{64}",\s*"parentId":/;
const STARTS_WITH_SECTION = /^# [A-Z][a-z ]+\n(?:.+\n)?\n(?:###? .*\n){0,2}```/;
const SECTION_OF_PROJECT =
  /^# (?:Code\n\n## .+:\d+-\d+.*\n```|Project map\nSignatures |Project outline\n\n```|Changes\n\n## .*\n`{3,}diff\n|Related files\n\n## .*\n```)/m;

/**
 * Checks whether a file is a saved packet of a project, in any format. Packing such a file would repeat the project.
 */
export const isSavedPacket = (text: string): boolean =>
  AS_XML.test(text) || AS_JSON.test(text) || (STARTS_WITH_SECTION.test(text) && SECTION_OF_PROJECT.test(text));
