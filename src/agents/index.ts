export type { InstallScope, InstallTarget } from './agent.ts';
export { agentNamed } from './formats/index.ts';
export { answerEvent } from './hooks/answer-event.ts';
export { examineAgents } from './install/examine.ts';
export { install, uninstall } from './install/install.ts';
export type { Installation } from './install/installation.ts';
export { entryFor } from './install/printed-entries.ts';
