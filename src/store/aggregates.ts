// These pieces of SQL add up a table's rows by day. Each folder uses them for the statistics of its own tables.
import { type RawBuilder, sql } from 'kysely';
import { DAY, type TimeRange } from '../base/index.ts';

/** The number of a row's UTC day, counted from 1970. */
export const DAY_COLUMN = sql<number>`created_at / ${sql.lit(DAY)}`.as('day');

export const ROW_COUNT = sql<number>`count(*)`;

/** Builds SQL that adds up a column or an expression. The sum is 0 if there are no rows. */
export const sumOf = (expression: string): RawBuilder<number> =>
  sql<number>`cast(coalesce(sum(${sql.raw(expression)}), 0) as bigint)`;

/** Builds the condition for a profile's rows that were created in a period. */
export const createdIn = (profile: string, { since, until }: TimeRange): RawBuilder<boolean> =>
  sql<boolean>`profile = ${profile} and created_at >= ${since} and created_at < ${until}`;
