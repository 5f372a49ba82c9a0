import { type Caller, callerFactory } from '../../base/index.ts';
import type { Hook } from './hook.ts';

export const callerOf = ({ agent, options: { profile } }: Hook, sessionId?: string): Caller =>
  callerFactory({ profile, role: 'agent', actor: agent.name, surface: 'hook', remote: true, sessionId })();
