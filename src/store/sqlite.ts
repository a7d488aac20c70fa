import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { Kysely, SqliteAdapter, SqliteDialect, type SqliteStatement } from 'kysely';
import type { Backend } from './backend.ts';
import type { Tables } from './schema.ts';

/** The store on Kysely's SQLite dialect over `node:sqlite`, which needs no native build. */
export function sqliteBackend(file: string): Backend {
  const database = new DatabaseSync(file, { timeout: 5000 });
  // FULL, because an approval must survive a power cut.
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');

  function prepare(sql: string): SqliteStatement {
    // A plain BEGIN that reads and then writes fails at once beside another writer, whatever the timeout.
    const statement = database.prepare(sql === 'begin' ? 'begin immediate' : sql);
    return {
      reader: statement.columns().length > 0,
      all: (values) => statement.all(...(values as SQLInputValue[])),
      run: (values) => statement.run(...(values as SQLInputValue[])),
      iterate: (values) => statement.iterate(...(values as SQLInputValue[])),
    };
  }

  const dialect = new SqliteDialect({ database: { prepare, close: () => database.close() } });
  // Kysely takes it that SQLite cannot change its schema inside a transaction. It can, so no migration is left half done.
  dialect.createAdapter = () => Object.defineProperty(new SqliteAdapter(), 'supportsTransactionalDdl', { value: true });
  const sql = new Kysely<Tables>({ dialect });
  return {
    shared: false,
    sql,
    transact: (work) => sql.transaction().execute((db) => work(db, new Set())),
    listen() {},
    close: () => sql.destroy(),
  };
}
