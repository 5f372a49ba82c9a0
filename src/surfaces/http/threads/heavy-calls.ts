import { projectsOf } from '../../../access/index.ts';
import { type Config, isRecord, tryParseJson } from '../../../base/index.ts';
import { bufferOver, type Call } from '../calls.ts';

/** A body of more than this many bytes takes so long to redact and index that it would delay other requests. */
export const HEAVY_BODY = 64 * 1024;

/** Returns a body whose memory can be handed to a thread. A small one may be in Node's shared pool, so it is copied. */
export const transferable = (body: Uint8Array): Uint8Array<ArrayBuffer> =>
  body.length > HEAVY_BODY ? (body as Uint8Array<ArrayBuffer>) : new Uint8Array(body);

/** The operations whose running time depends on how much is stored, however small the request is. */
export const HEAVY_OPERATIONS: ReadonlySet<string> = new Set([
  'context.diff',
  'documents.add',
  'documents.remove',
  'documents.removeFolder',
  'documents.sync',
  'jobs.run',
  'jobs.runDue',
  'ledger.export',
  'ledger.verify',
  'lineage.applyErasures',
  'lineage.erase',
  'lineage.erasures',
  'lineage.export',
  'lineage.impact',
  'lineage.stats',
  'memory.export',
  'memory.finish',
  'memory.forget',
  'memory.import',
  'memory.learn',
  'memory.promote',
  'memory.restore',
  'memory.rollback',
  'packs.diff',
  'packs.get',
  'runner.resume',
  'sessions.export',
  'sessions.import',
]);

/** Returns whether a call may run for so long that it should not share a thread with ordinary requests. */
export function isHeavy(call: Call, config: Config): boolean {
  if ((call.body?.length ?? 0) > HEAVY_BODY) return true;
  if (call.kind === 'operation' && HEAVY_OPERATIONS.has(call.operation)) return true;
  return projectsOf(config, call.caller.profile).length > 0 && mayOpenProject(call);
}

/**
 * Returns whether a call may index a project. MCP tools use the profile's project implicitly, and a session may have a
 * project.
 */
function mayOpenProject(call: Call): boolean {
  if (call.kind === 'mcp') return true;
  const input = call.body ? tryParseJson(bufferOver(call.body).toString()) : call.query;
  return isRecord(input) && ('project' in input || 'sessionId' in input);
}
