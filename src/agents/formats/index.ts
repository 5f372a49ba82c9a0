import { DocketError } from '../../base/index.ts';
import type { CodingAgent } from '../agent.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

export const CODING_AGENTS: readonly CodingAgent[] = [claudeCode, codex, gemini, cursor, opencode];

export function agentNamed(name: string): CodingAgent {
  const agent = CODING_AGENTS.find((one) => one.name === name);
  if (agent) return agent;
  throw new DocketError('invalid_input', `Docket has no hooks for "${name}"`, {
    hint: `It has them for ${CODING_AGENTS.map((one) => one.name).join(', ')}.`,
  });
}
