import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { CompiledQuery, Kysely, SqliteAdapter, SqliteDialect, type SqliteStatement } from 'kysely';
import { DeputyError, messageOf } from '../core/errors.ts';
import type { Backend } from './backend.ts';
import type { Tables } from './schema.ts';

/** SQLITE_CORRUPT and SQLITE_NOTADB, in the low byte of an extended code. */
const DAMAGE_CODES = [11, 26];

export function isDamage(error: unknown): boolean {
  return DAMAGE_CODES.includes(((error as { errcode?: number }).errcode ?? 0) & 0xff);
}

export function openSqlite(file: string): DatabaseSync {
  try {
    return new DatabaseSync(file, { timeout: 5000 });
  } catch (error) {
    throw new DeputyError('unavailable', `Cannot open ${file}: ${messageOf(error)}. Check its owner and its mode.`);
  }
}

/** The store on Kysely's SQLite dialect over `node:sqlite`, which needs no native build. */
export function sqliteBackend(file: string): Backend {
  const database = openSqlite(file);

  function naming<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      const fix = 'Run `deputy runner stop`, then `deputy backup --restore FILE` or `deputy repair`.';
      throw new DeputyError('unavailable', `${file} is damaged (${messageOf(error)}). ${fix}`);
    }
  }

  // FULL, because an approval must survive a power cut. What is deleted, such as a job's commits, is overwritten.
  naming(() => database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON'));

  function prepare(sql: string): SqliteStatement {
    // A plain BEGIN that reads and then writes fails at once beside another writer, whatever the timeout.
    const statement = naming(() => database.prepare(sql === 'begin' ? 'begin immediate' : sql));
    return {
      reader: statement.columns().length > 0,
      all: (values) => naming(() => statement.all(...(values as SQLInputValue[]))),
      run: (values) => naming(() => statement.run(...(values as SQLInputValue[]))),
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

/** Moves the write-ahead log into the database, so that the one file is whole. Call it after the last write. */
export async function emptyLog(sql: Kysely<Tables>): Promise<void> {
  await sql.executeQuery(CompiledQuery.raw('PRAGMA wal_checkpoint(TRUNCATE)'));
}
