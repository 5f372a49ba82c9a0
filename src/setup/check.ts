/** The result of one of the checks of `docket doctor`. */
export interface DoctorCheck {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  hint?: string | undefined;
}

/** The result of a check. A string means that the check passed, and is its detail. */
export type CheckResult = string | Omit<DoctorCheck, 'name'>;
