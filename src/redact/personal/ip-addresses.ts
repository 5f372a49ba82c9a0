import { isIP } from 'node:net';
import { anyOf, behind, isAt, raw, WORD_START } from '../patterns.ts';
import type { Detection } from '../types.ts';

const VERSION_4 = raw`(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)`;
/** Every IPv6 address in use starts with four hex digits, which rules out times and names such as `a::b`. */
const VERSION_6 = raw`[23fF][\da-fA-F]{3}(?::[\da-fA-F]{0,4}){2,7}(?<![^:]:)(?!\w|\.\d)`;
const CANDIDATE = new RegExp(WORD_START + anyOf(VERSION_4, VERSION_6), 'g');
/** Loopback, unspecified and multicast addresses and netmasks are the same for everyone. */
const IMPERSONAL = /^(?:0|127|22[4-9]|2[3-5]\d)\.|^ff/i;
const AFTER_VERSION_LABEL = behind(raw`(?:version|release|section|oid)\W{1,5}|==|[a-z]-|(?:Chrome|Edg|Safari)/`, 'i');

export const findIpAddresses = (text: string): Detection[] =>
  [...text.matchAll(CANDIDATE)]
    .filter(
      ({ 0: address, index }) => isIP(address) && !IMPERSONAL.test(address) && !isAt(AFTER_VERSION_LABEL, text, index),
    )
    .map(({ 0: address, index: start }) => ({
      kind: 'ip',
      start,
      end: start + address.length,
      secret: address.toLowerCase(),
    }));
