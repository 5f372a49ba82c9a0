import type { AnyOperation } from '../../base/index.ts';
import type { Core } from '../../core.ts';
import { OPERATIONS } from '../../operations.ts';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** The URL pattern. Each `:name` in it supplies the input field of that name. */
  path: string;
  status: 200 | 201;
  operation: AnyOperation<Core>;
}

/**
 * The method and path of each operation, under /v1. A `+` means that success has the status 201. Routes match in this
 * order, so literal segments come before `:id`.
 */
const ENDPOINTS: Record<string, string> = {
  'caller.describe': 'GET /me',
  'profiles.list': 'GET /profiles',
  'keys.create': 'POST /keys +',
  'keys.list': 'GET /keys',
  'keys.revoke': 'DELETE /keys/:id',

  'context.build': 'POST /packets +',
  'context.list': 'GET /packets',
  'context.get': 'GET /packets/:id',
  'context.calls': 'GET /packets/:id/calls',
  'context.why': 'GET /packets/:id/why',
  'context.diff': 'GET /packets/:from/diff/:to',
  'context.redact': 'POST /redact',

  'code.search': 'POST /code/search',
  'code.outline': 'POST /code/outline',
  'code.references': 'POST /code/references',

  'memory.commit': 'POST /memory/commits +',
  'memory.log': 'GET /memory/commits',
  'memory.show': 'GET /memory/commits/:id',
  'memory.promote': 'POST /memory/commits/:id/promote',
  'memory.reject': 'POST /memory/commits/:id/reject',
  'memory.rollback': 'POST /memory/commits/:id/rollback',
  'memory.restore': 'POST /memory/restore',
  'memory.begin': 'POST /memory/drafts +',
  'memory.drafts': 'GET /memory/drafts',
  'memory.stage': 'POST /memory/drafts/:id/edits',
  'memory.finish': 'POST /memory/drafts/:id/finish',
  'memory.cancel': 'DELETE /memory/drafts/:id',
  'memory.blocks': 'GET /memory/blocks',
  'memory.block': 'GET /memory/blocks/:name',
  'memory.items': 'GET /memory/items',
  'memory.item': 'GET /memory/items/:id',
  'memory.revoke': 'POST /memory/items/:id/revoke',
  'memory.forget': 'POST /memory/forget',
  'memory.blame': 'GET /memory/blame/:target',
  'memory.search': 'POST /memory/search',
  'memory.init': 'POST /memory/init',
  'memory.export': 'GET /memory/export',
  'memory.import': 'POST /memory/import',

  'sessions.create': 'POST /sessions +',
  'sessions.list': 'GET /sessions',
  'sessions.search': 'POST /sessions/search',
  'sessions.timeline': 'GET /sessions/timeline',
  'sessions.import': 'POST /sessions/import +',
  'sessions.get': 'GET /sessions/:id',
  'sessions.rename': 'PATCH /sessions/:id',
  'sessions.close': 'POST /sessions/:id/close',
  'sessions.append': 'POST /sessions/:id/messages +',
  'sessions.messages': 'GET /sessions/:id/messages',
  'history.events': 'GET /sessions/:sessionId/events',
  'memory.learn': 'POST /sessions/:sessionId/learn',
  'sessions.export': 'POST /sessions/:id/context-packs +',
  'packs.list': 'GET /context-packs',
  'packs.get': 'GET /context-packs/:id',
  'packs.diff': 'GET /context-packs/:from/diff/:to',

  'documents.add': 'POST /documents +',
  'documents.list': 'GET /documents',
  'documents.search': 'POST /documents/search',
  'documents.sync': 'POST /documents/sync',
  'documents.get': 'GET /documents/:id',
  'documents.passages': 'GET /documents/:id/passages',
  'documents.remove': 'DELETE /documents/:id',
  'documents.folders': 'GET /document-folders',
  'documents.removeFolder': 'DELETE /document-folders/:id',

  'models.list': 'GET /models',
  'models.complete': 'POST /completions',
  'runner.ask': 'POST /runs/ask',
  'runner.chat': 'POST /runs/chat',
  'runner.study': 'POST /runs/study',
  'runner.code': 'POST /runs/code',
  'runner.automation': 'POST /runs/automation',
  'repository.fixDocstrings': 'POST /runs/fix-docstrings',
  'repository.fixHeaders': 'POST /runs/fix-headers',
  'repository.generateTests': 'POST /runs/generate-tests',
  'repository.generateCode': 'POST /runs/generate-code',
  'history.list': 'GET /runs',
  'history.get': 'GET /runs/:id',
  'runner.resume': 'POST /runs/:id/resume',
  'tools.list': 'GET /tools',
  'tools.call': 'POST /tools/:name',

  'guard.assess': 'POST /guard/assess',
  'guard.authorize': 'POST /guard/authorize',
  'guard.passphrase': 'GET /guard/passphrase',
  'guard.setPassphrase': 'PUT /guard/passphrase',
  'guard.grant': 'POST /grants +',
  'guard.grants': 'GET /grants',
  'guard.revokeGrant': 'DELETE /grants/:id',
  'guard.approvals': 'GET /approvals',
  'guard.approval': 'GET /approvals/:id',
  'guard.approve': 'POST /approvals/:id/approve',
  'guard.deny': 'POST /approvals/:id/deny',
  'guard.patterns': 'GET /patterns',

  'lineage.impact': 'GET /impact',
  'lineage.facts': 'GET /facts',
  'lineage.stats': 'GET /stats',
  'lineage.spending': 'GET /spending',
  'lineage.erase': 'POST /erasures',
  'lineage.erasures': 'GET /erasures',
  'lineage.applyErasures': 'POST /erasures/apply',
  'lineage.export': 'GET /export',
  'lineage.exportPlan': 'GET /export/plan',
  'holds.place': 'POST /holds +',
  'holds.list': 'GET /holds',
  'holds.lift': 'DELETE /holds/:id',
  'jobs.list': 'GET /jobs',
  'jobs.receipts': 'GET /jobs/receipts',
  'jobs.runDue': 'POST /jobs/run-due',
  'jobs.run': 'POST /jobs/:name/run',
  'ledger.list': 'GET /ledger',
  'ledger.latest': 'GET /ledger/latest',
  'ledger.checkpoint': 'GET /ledger/checkpoint',
  'ledger.verify': 'POST /ledger/verify',
  'ledger.export': 'GET /ledger/export',
};

export function allRoutes(): Route[] {
  const order = Object.keys(ENDPOINTS);
  return OPERATIONS.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name)).map((operation) => {
    const [method, path, mark] = ENDPOINTS[operation.name]?.split(' ') ?? [];
    if (!path) throw new Error(`The operation ${operation.name} has no route`);
    return { method: method as Route['method'], path: `/v1${path}`, status: mark ? 201 : 200, operation };
  });
}

export const takesBody = ({ method }: Route): boolean => method !== 'GET' && method !== 'DELETE';

export const parametersOf = ({ path }: Route): string[] => [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => name);
