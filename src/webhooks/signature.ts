import { hmac, SECOND } from '../base/index.ts';

/**
 * Returns the signature headers of the Standard Webhooks specification. The secret is base64, with an optional `whsec_`
 * prefix.
 */
export function signedHeaders(secret: string, id: string, now: number, body: string): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND));
  const signature = hmac(Buffer.from(secret.replace(/^whsec_/, ''), 'base64'), `${id}.${timestamp}.${body}`);
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature.toString('base64')}`,
  };
}
