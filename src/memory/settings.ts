import { type Config, DAY, DocketError, o200k, type ProjectRegistry } from '../base/index.ts';
import type { MemoryValue } from './model.ts';

export interface BlockSettings {
  name: string;
  budget: number;
  agentEditable: boolean;
}

const BUILT_IN_BUDGETS = { persona: 500, human: 400, operating_rules: 400, mission: 300, workspace_state: 300 };
const ADDED_BLOCK_BUDGET = 300;

/** Lists the configured blocks in the order in which a packet shows them. */
export function blocksIn({ memory }: Config): BlockSettings[] {
  const budgets = new Map(Object.entries(BUILT_IN_BUDGETS));
  const agents = ['mission', 'workspace_state', ...(memory.review === 'unattended' ? ['human'] : [])];
  return [...new Set([...budgets.keys(), ...Object.keys(memory.blocks)])].map((name) => ({
    name,
    budget: memory.blocks[name]?.maxTokens ?? budgets.get(name) ?? ADDED_BLOCK_BUDGET,
    agentEditable: memory.blocks[name]?.agentEditable ?? agents.includes(name),
  }));
}

export const blockNamed = (name: string, config: Config): BlockSettings => blockAmong(blocksIn(config), name);

export function blockAmong<Block extends { name: string }>(blocks: readonly Block[], name: string): Block {
  const block = blocks.find((other) => other.name === name);
  if (block) return block;
  throw new DocketError('not_found', `There is no block "${name}"`, {
    hint: `Use one of ${blocks.map((other) => other.name).join(', ')}, or add it under memory.blocks in config.yaml.`,
  });
}

export const tokensOf = (value: MemoryValue | null | undefined): number => (value ? o200k.count(value.content) : 0);

export const GLOBAL = 'global';

export const projectNamespace = (identity: string): string => `project:${identity}`;

export const taskNamespace = (id: string): string => `task:${id}`;

export const projectOfNamespace = (namespace: string): string | undefined => /^project:(.*)/s.exec(namespace)?.[1];

/**
 * Resolves a namespace, in which a project may be named by any of its folders. A project writes to the first namespace
 * in the result. It also reads the others, which belong to identities that it has adopted.
 */
export function namespacesNamed(namespace: string, projects: ProjectRegistry): string[] {
  const folder = projectOfNamespace(namespace);
  return folder === undefined ? [namespace] : projects.identitiesOf(folder).map(projectNamespace);
}

/**
 * Returns an item's freshness, which starts at 1 and halves with each half-life. Only archival items that are not
 * pinned fade.
 */
export function freshnessOf(
  { tier, pinned, updatedAt }: Pick<MemoryValue, 'tier' | 'pinned' | 'updatedAt'>,
  now: number,
  { memory }: Config,
): number {
  if (tier !== 'archival' || pinned) return 1;
  return 0.5 ** (Math.max(0, now - updatedAt) / DAY / memory.halfLifeDays);
}

/**
 * Converts freshness to a score factor. Age costs an item at most half its score, so it decides between close matches
 * and never hides a fact.
 */
export const ageFactor = (freshness: number): number => 0.5 + 0.5 * freshness;
