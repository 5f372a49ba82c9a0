export type { Answer } from './ask.ts';
export type { Turn } from './chat.ts';
export type { Learned } from './learning/learn.ts';
export { summariseEpisodes } from './learning/summarise.ts';
export { type LearningApi, learningApi, type RunnerApi, runnerApi } from './operations.ts';
export type { WorkflowServices } from './services.ts';
export { addModel } from './setup/add-model.ts';
export { diagnose } from './setup/doctor.ts';
