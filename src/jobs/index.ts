export { isAutoLearnOn } from './catalogue.ts';
export { BackgroundLearner } from './learner.ts';
export { JOB_OPERATIONS, type JobStatus, type JobsApi, jobsApi } from './operations.ts';
export type { JobReceipt } from './run-job.ts';
export { type ScheduleOptions, scheduleJobs } from './scheduler.ts';
