import { messageOf, systemCodeOf } from '../base/index.ts';

const HINTS: [code: RegExp, hint: string][] = [
  [
    /SELF_SIGNED_CERT|^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)/,
    "Unlike in psql, sslmode=require verifies the server's certificate. Add sslrootcert=FILE to the URL, with the certificate of the authority that signed it. sslmode=no-verify encrypts without verifying.",
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID/,
    'The certificate is for another name. Use that name in the URL, or verify only the authority with uselibpqcompat=true&sslmode=verify-ca.',
  ],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, "Renew the server's certificate, or check this machine's clock."],
  [
    /^TLS_NOT_OFFERED/,
    'Turn on ssl on the server, or take sslmode out of the URL. Unlike in psql, sslmode=prefer does not fall back.',
  ],
  [
    /^TLS_REQUIRED/,
    'The server may take only encrypted connections. Add sslmode=verify-full to the URL, or check its pg_hba.conf.',
  ],
  [/^CLIENT_CERTIFICATE/, 'Add sslcert=FILE and sslkey=FILE to the URL.'],
  [/^ENOENT|^EACCES/, 'Check the paths in the URL: sslrootcert, sslcert, sslkey, or the folder of a socket.'],
  [/^25P03/, 'This process stood still inside a transaction, so the server ended it and undid its work. Try again.'],
  [
    /^E(CONN|PIPE|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH)|^57P|^08/,
    'Check that the server runs and that the URL is right.',
  ],
  [/^28/, 'Check the user and the password in the URL.'],
  [/^3D000/, 'Create the database first.'],
  [/^3F000/, 'Create the schema that search_path names first.'],
  [/^25006/, 'This server only reads. Give the URL of the primary.'],
  [/^22P05/, "The database's encoding lacks some characters. Make one with the encoding UTF8."],
  [/^53300/, "Each Docket process uses up to ten connections. Raise the server's max_connections."],
  [
    /^55P03/,
    'Another connection holds a lock that Docket needs. pg_locks shows which: end it, or wait for it to finish.',
  ],
  [/^42P07/, 'Give Docket a database of its own.'],
  [/^42501/, 'The user needs the right to create and change tables.'],
  [/^53200/, 'The server is out of memory or of room for locks. Many shards need a higher max_locks_per_transaction.'],
  [/^53100/, "The server's disk is full."],
];

/**
 * These TLS failures are recognised by their message, because they have no error code or share the code of a wrong
 * password.
 */
const TLS_FAILURES: [message: RegExp, code: string][] = [
  [/does not support SSL/, 'TLS_NOT_OFFERED'],
  [/pg_hba\.conf.*(no encryption|SSL off)/, 'TLS_REQUIRED'],
  [/requires a valid client certificate/, 'CLIENT_CERTIFICATE'],
];

export function hintFor(error: unknown): string | undefined {
  const message = messageOf(error);
  // A connection error is recognised by its message, because the driver sets no code when a connection is lost or
  // cannot be made.
  const code =
    TLS_FAILURES.find(([pattern]) => pattern.test(message))?.[1] ??
    (systemCodeOf(error) || (/connect/i.test(message) ? 'ECONNRESET' : ''));
  return HINTS.find(([pattern]) => pattern.test(code))?.[1];
}
