import type { View } from '../ledger/index.ts';

/** Selects a profile's job states, which hold each job's lease and its last run. */
export const jobStates = ({ db, profile }: View) =>
  db.selectFrom('job_states').selectAll().where('profile', '=', profile);
