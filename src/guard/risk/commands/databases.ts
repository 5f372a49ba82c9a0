import type { Call } from '../call.ts';
import { UNKNOWN } from '../values.ts';
import { CHANGES_REMOTE, DESTROYS, FETCHES, QUERIES, RUNS, verdict } from '../verdicts.ts';
import { applyRole } from './apply-rule.ts';
import type { Rule, Table } from './rule.ts';

const CONNECTS = verdict(4, 'connects to a database', 'network');
const MIGRATES = { ...CHANGES_REMOTE, does: 'changes a database' };

function runInput(call: Call): void {
  if (call.input !== '') applyRole(call, 'sql', call.input);
}

const client = (inline: string, valued: string): Rule => ({
  is: CONNECTS,
  valued: `${valued} --file`,
  options: { [inline]: 'sql', '-o --output': 'write' },
  also(call, args) {
    runInput(call);
    for (const path of args.values('-f --file')) applyRole(call, 'sql', call.read(path));
  },
});

export const DATABASES: Table = {
  'psql pgcli': { ...client('-c --command', '-h -p -U -d -f -v'), modes: { '-l --list': { is: QUERIES } } },
  'mysql mariadb mycli cqlsh': client('-e --execute', '-h -P -u -D'),
  'mongo mongosh': client('--eval', '-u -p --host -f'),
  'sqlcmd clickhouse-client': client('-Q -q --query', '-S -U -P -d'),
  'sqlite3 sqlite duckdb': {
    options: { '-cmd -c': 'sql', '-init': 'program' },
    operands: ['read', 'sql'],
    also(call, { operands, options }) {
      const hasNoStatement = operands.length < 2 && options.every(({ value }) => value === undefined);
      if (hasNoStatement && call.input === '') applyRole(call, 'sql', UNKNOWN);
      runInput(call);
    },
  },
  'redis-cli valkey-cli': {
    is: CONNECTS,
    valued: '-h -p -a -n -u',
    operands: ['rest'],
    also(call, { operands }) {
      applyRole(call, 'sql', operands.join(' '));
      runInput(call);
    },
  },
  'pg_dump pg_dumpall mysqldump mongodump mongoexport': {
    is: { ...FETCHES, score: 5, does: 'copies a database' },
    options: { '--file --out': 'write' },
  },
  'pg_restore mongorestore': { is: MIGRATES, options: { '-c --clean --drop': DESTROYS } },
  'createdb createuser': MIGRATES,
  'dropdb dropuser pg_resetwal pg_dropcluster': DESTROYS,
  pg_isready: QUERIES,
  'mysqladmin prisma alembic flyway liquibase knex sequelize typeorm drizzle-kit dbmate django-admin manage.py': {
    is: RUNS,
    options: { '--force-reset --accept-data-loss': DESTROYS },
    also(call, { operands }) {
      if (operands.some((word) => /(^|:)(drop|reset|flush|clean|dropall|reset_db)$/i.test(word))) call.note(DESTROYS);
      else if (operands.some((word) => /(^|:)(migrate|upgrade|downgrade|push|rollback)\b/.test(word)))
        call.note(MIGRATES);
    },
  },
};
