export { addModel } from './add-model.ts';
export type { DoctorCheck } from './check.ts';
export { diagnose } from './doctor.ts';
export { createConfig } from './edit-config.ts';
export { turnSemanticOff, turnSemanticOn } from './semantic.ts';
