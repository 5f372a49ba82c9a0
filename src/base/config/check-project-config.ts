import type { ParsedDocument } from '../documents.ts';
import { DocketError } from '../errors.ts';
import { validate } from '../validate.ts';
import { type ProjectConfig, projectConfigSchema } from './project-schema.ts';

/** Validates a parsed docket.yaml. The error for an unknown key explains which settings the file may hold. */
export function checkProjectConfig({ value, origin }: ParsedDocument): ProjectConfig {
  try {
    return validate(projectConfigSchema, value, origin);
  } catch (cause) {
    if (!(cause instanceof DocketError && cause.message.includes('unknown key'))) throw cause;
    const hint = 'docket.yaml may only set scope and tighten policy. Everything else belongs in your config.yaml.';
    throw new DocketError(cause.code, cause.message, { hint });
  }
}
