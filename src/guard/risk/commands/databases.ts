import { UNKNOWN } from '../values.ts';
import * as V from '../verdicts.ts';
import { applyRole } from './apply-rule.ts';
import type { CommandRule, CommandTable } from './rule.ts';

const CONNECTS = V.verdict(4, 'connects to a database', 'network');
const MIGRATES = { ...V.CHANGES_REMOTE, description: 'changes a database' };
const MIGRATION = /(^|:)(migrate|upgrade|downgrade|push|rollback)\b/;

const client = (inline: string, valueOptions: string): CommandRule => ({
  verdict: CONNECTS,
  valueOptions: `${valueOptions} --file`,
  options: { [inline]: 'sql', '-o --output': 'write' },
  input: 'sql',
  also: (call, args) => args.values('-f --file').map((path) => applyRole(call, 'sql', call.read(path))),
});

export const DATABASES: CommandTable = {
  'psql pgcli': { ...client('-c --command', '-h -p -U -d -f -v'), modes: { '-l --list': { verdict: V.QUERIES } } },
  'mysql mariadb mycli cqlsh': client('-e --execute', '-h -P -u -D'),
  'mongo mongosh': client('--eval', '-u -p --host -f'),
  'sqlcmd clickhouse-client': client('-Q -q --query', '-S -U -P -d'),
  'sqlite3 sqlite duckdb': {
    options: { '-cmd -c': 'sql', '-init': 'program' },
    operands: ['read', 'sql'],
    input: 'sql',
    also(call, { operands, options }) {
      const hasNoStatement = operands.length < 2 && options.every(({ value }) => value === undefined);
      if (hasNoStatement && call.input === '') applyRole(call, 'sql', UNKNOWN);
    },
  },
  'redis-cli valkey-cli': {
    verdict: CONNECTS,
    valueOptions: '-h -p -a -n -u',
    input: 'sql',
    rest: (call, { operands }) => applyRole(call, 'sql', operands.join(' ')),
  },
  'pg_dump pg_dumpall mysqldump mongodump mongoexport': {
    verdict: { ...V.FETCHES, score: 5, description: 'copies a database' },
    options: { '--file --out': 'write' },
  },
  'pg_restore mongorestore': { verdict: MIGRATES, options: { '-c --clean --drop': V.DESTROYS } },
  'createdb createuser': MIGRATES,
  'dropdb dropuser pg_resetwal pg_dropcluster': V.DESTROYS,
  pg_isready: V.QUERIES,
  'mysqladmin prisma alembic flyway liquibase knex sequelize typeorm drizzle-profileServices dbmate django-admin manage.py':
    {
      verdict: V.RUNS,
      options: { '--force-reset --accept-data-loss': V.DESTROYS },
      operands: ['task'],
      ifWord: [/(^|:)(drop|reset|flush|clean|dropall|reset_db)$/i, V.DESTROYS],
      also: (call, { operands }) => operands.some((word) => MIGRATION.test(word)) && call.note(MIGRATES),
    },
};
