import { ledgerAndPackets } from './001-ledger-and-packets.ts';
import { memory } from './002-memory.ts';
import { sessions } from './003-sessions.ts';
import { modelCalls } from './004-model-calls.ts';
import { guard } from './005-guard.ts';
import { apiKeys } from './006-api-keys.ts';
import { conversations } from './007-conversations.ts';
import { vectors } from './008-vectors.ts';
import { barredCalls } from './009-barred-calls.ts';
import { entryTemplates } from './010-entry-templates.ts';
import { interception } from './011-interception.ts';
import { factsInTime } from './012-facts-in-time.ts';
import { documents } from './013-documents.ts';
import { encryption } from './014-encryption.ts';
import { spendingAndSchedule } from './015-spending-and-schedule.ts';
import { referenceLists } from './016-reference-lists.ts';
import type { Migration } from './migration.ts';

/** The migrations in order. A store's format version is the number of migrations that it has been through. */
export const MIGRATIONS: readonly Migration[] = [
  ledgerAndPackets,
  memory,
  sessions,
  modelCalls,
  guard,
  apiKeys,
  conversations,
  vectors,
  barredCalls,
  entryTemplates,
  interception,
  factsInTime,
  documents,
  encryption,
  spendingAndSchedule,
  referenceLists,
];
