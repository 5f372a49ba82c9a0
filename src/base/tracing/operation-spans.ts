import type { Caller } from '../caller.ts';
import { genAiSpan, inSpan, memorySpan, retrievalSpan, type SpanStart } from './spans.ts';

const MEMORY_OPERATIONS: Record<string, string> = {
  'memory.search': 'search_memory',
  'memory.commit': 'upsert_memory',
  'memory.finish': 'upsert_memory',
  'memory.import': 'upsert_memory',
  'memory.learn': 'upsert_memory',
  'memory.promote': 'update_memory',
  'memory.rollback': 'update_memory',
  'memory.restore': 'update_memory',
  'memory.revoke': 'delete_memory',
  'memory.forget': 'delete_memory',
};

function spanOf(operation: string, { profile }: Caller): SpanStart | undefined {
  const [group = '', verb] = operation.split('.');
  const memoryOperation = MEMORY_OPERATIONS[operation];
  if (memoryOperation) return memorySpan(memoryOperation, profile);
  if (verb === 'search') return retrievalSpan(group);
  const isWorkflow = group === 'runner' || group === 'repository';
  return isWorkflow ? genAiSpan('invoke_workflow', verb, { 'gen_ai.workflow.name': verb }) : undefined;
}

/**
 * Runs an operation in a span if the GenAI conventions have a name for it. Packets, model calls and tools open their
 * own.
 */
export function inOperationSpan<Result>(
  operation: string,
  caller: Caller,
  work: () => Promise<Result>,
): Promise<Result> {
  const start = spanOf(operation, caller);
  if (!start) return work();
  return inSpan(start, async (span) => {
    span.set({ 'docket.operation': operation, 'docket.profile': caller.profile });
    const result = await work();
    if (operation === 'memory.search') span.set({ 'gen_ai.memory.record.count': Object(result).length });
    return result;
  });
}
