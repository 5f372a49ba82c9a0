// This module is loaded on demand, because the secret detector is slow to load and few calls need it.
import { redact } from '../redact/index.ts';

export const holdsSecret = (text: string): boolean => redact(text).findings.length > 0;
