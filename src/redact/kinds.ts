/** The built-in kinds other than vendors' tokens and personal data. */
export const KIND = {
  apiKey: 'api-key',
  authorization: 'authorization',
  cookie: 'cookie',
  jwt: 'jwt',
  password: 'password',
  privateKey: 'private-key',
  secret: 'secret',
  signature: 'signature',
  token: 'token',
  value: 'value',
  webhook: 'webhook',
} as const;

export const KIND_SHAPE = '[a-z][a-z0-9-]*';
