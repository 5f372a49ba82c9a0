import type { ProjectConfig } from '../../base/index.ts';
import type { ProfileServices } from '../../ledger/index.ts';
import type { Redactor } from '../../redact/index.ts';

/** Returns a function that builds a redactor from a profile's rules plus those of some docket.yaml files. */
export const redactorsOf =
  (profileServices: ProfileServices) =>
  (configs: readonly ProjectConfig[]): Promise<Redactor> =>
    profileServices.redactorWith(configs.map(({ redaction }) => redaction));
