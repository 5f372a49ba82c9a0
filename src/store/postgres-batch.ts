// The driver ends each statement with a Sync message and asks for its columns each time. The server then makes one write
// to the socket for each statement. A batch has one Sync for all its statements, and remembers their columns.
import type { QueryResult } from 'kysely';
import pg from 'pg';

export interface BatchedStatement {
  text: string;
  /** The name under which the statement is prepared. Without one, the server parses it each time. */
  name: string | undefined;
  values: readonly unknown[];
  /** The batch calls this once, with either the error or the result. */
  settle(error: unknown, result?: QueryResult<never>): void;
}

interface Column {
  name: string;
  parse(text: string): unknown;
}

interface RowShape {
  columns: Column[];
  /** An empty row with all the columns. Copying it is faster than adding the columns to a new object one by one. */
  blank: Record<string, unknown>;
}

/** The statements that one connection has prepared, by name, each with the shape of its rows. */
export type PreparedStatements = Map<string, RowShape>;

const NO_ROWS: RowShape = { columns: [], blank: {} };

/**
 * Checks whether a value can go in a batch, as strings, numbers, bytes and nulls can. Other values need the driver to
 * convert them.
 */
export const isBatchable = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'number' || value === null || Buffer.isBuffer(value);

const toWire = (value: unknown) => (typeof value === 'number' ? String(value) : (value as string | Buffer | null));

/**
 * Runs several statements as one query of the driver, which calls the `handle` methods as the server answers. The server
 * skips the rest of a batch after an error, so either all its statements get their results or all get that error.
 */
export class Batch extends pg.Query {
  readonly #statements: readonly BatchedStatement[];
  readonly #prepared: PreparedStatements;
  readonly #client: pg.ClientBase;
  readonly #results: QueryResult<never>[] = [];
  #shape: RowShape | undefined;
  #rows: object[] = [];

  constructor(client: pg.ClientBase, statements: readonly BatchedStatement[], prepared: PreparedStatements) {
    super('');
    this.#client = client;
    this.#statements = statements;
    this.#prepared = prepared;
  }

  override submit = (connection: pg.Connection): void => {
    for (const { text, name = '', values } of this.#statements) {
      const isPrepared = this.#prepared.has(name);
      // The statement is closed first, because a batch that failed may already have prepared it. Closing an unknown
      // statement is not an error.
      if (!isPrepared && name) connection.close({ type: 'S', name }, true);
      if (!isPrepared) connection.parse({ name, text, types: [] }, true);
      connection.bind({ statement: name, values: values.map(toWire) }, true);
      if (!isPrepared) connection.describe({ type: 'P', name: '' }, true);
      connection.execute(null, true);
    }
    connection.sync();
  };

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.#shape = {
      columns: fields.map(({ name, dataTypeID }) => ({ name, parse: this.#client.getTypeParser(dataTypeID) })),
      blank: Object.fromEntries(fields.map(({ name }) => [name, null])),
    };
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.#shape ??= this.#prepared.get(this.#runningName) ?? NO_ROWS;
    const row = { ...this.#shape.blank };
    let at = 0;
    for (const { name, parse } of this.#shape.columns) {
      const text = fields[at++];
      if (typeof text === 'string') row[name] = parse(text);
    }
    this.#rows.push(row);
  }

  /** `text` is the server's tag, such as "UPDATE 3". */
  handleCommandComplete({ text }: { text: string }): void {
    const name = this.#runningName;
    if (name && !this.#prepared.has(name)) this.#prepared.set(name, this.#shape ?? NO_ROWS);
    const count = Number(text.slice(text.lastIndexOf(' ') + 1)) || 0;
    this.#results.push({ rows: this.#rows as never[], numAffectedRows: BigInt(count) });
    [this.#shape, this.#rows] = [undefined, []];
  }

  handleError(error: unknown): void {
    for (const { settle } of this.#statements) settle(error);
  }

  handleReadyForQuery(): void {
    for (const [at, { settle }] of this.#statements.entries()) settle(undefined, this.#results[at]);
  }

  get #runningName(): string {
    return this.#statements[this.#results.length]?.name ?? '';
  }
}
