// A folder imports only from the rows above its own, and only through that folder's index.ts.
const ROWS = [
  ['base'],
  ['redact', 'store', 'convert'],
  ['ledger'],
  ['context', 'search', 'webhooks', 'access'],
  ['code', 'sessions'],
  ['memory'],
  ['documents', 'editing', 'packs'],
  ['lineage', 'guard', 'maintenance', 'open-ledger.ts'],
  ['models', 'evaluation', 'verify-worker.ts'],
  ['interception'],
  ['workflows', 'setup'],
  ['jobs', 'agents', 'export'],
  ['core.ts'],
  ['docket.ts', 'operations.ts'],
  ['index.ts'],
  ['surfaces'],
];

const anyOf = (names) => `^src/(${names.map((name) => name.replace('.', '\\.')).join('|')})(/|$)`;

const layers = ROWS.flatMap((row, at) =>
  row.map((name) => ({
    name: 'only-rows-above',
    severity: 'error',
    from: { path: anyOf([name]) },
    to: { path: '^src/', pathNot: anyOf([...ROWS.slice(0, at).flat(), name]) },
  })),
);

module.exports = {
  forbidden: [
    ...layers,
    {
      name: 'only-through-index',
      severity: 'error',
      from: { path: '^src/([^/]+)' },
      to: { path: '^src/[^/]+/', pathNot: ['^src/$1/', '^src/[^/]+/index\\.ts$'] },
    },
    { name: 'has-a-row', severity: 'error', from: { path: '^src/', pathNot: anyOf(ROWS.flat()) }, to: {} },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    exclude: '\\.test\\.ts$',
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
  },
};
