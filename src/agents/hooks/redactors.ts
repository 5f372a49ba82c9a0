import type { ProjectConfig } from '../../base/index.ts';
import type { ProfileKit } from '../../ledger/index.ts';
import type { Redactor } from '../../redact/index.ts';

/** Returns the function that adds the rules of some docket.yaml files to a profile's own. */
export const redactorsOf =
  (kit: ProfileKit) =>
  (configs: readonly ProjectConfig[]): Promise<Redactor> =>
    kit.redactorWith(configs.map(({ redaction }) => redaction));
