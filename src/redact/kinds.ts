/** The built-in kinds other than vendors' tokens. */
export const KIND = {
  apiKey: 'api-key',
  authorization: 'authorization',
  card: 'card',
  cookie: 'cookie',
  email: 'email',
  jwt: 'jwt',
  password: 'password',
  phone: 'phone',
  privateKey: 'private-key',
  secret: 'secret',
  signature: 'signature',
  token: 'token',
  value: 'value',
  webhook: 'webhook',
} as const;

export const KIND_SHAPE = '[a-z][a-z0-9-]*';
