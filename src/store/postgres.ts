import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresDialect, type PostgresPool, sql } from 'kysely';
import pg from 'pg';
import { DeputyError, messageOf } from '../core/errors.ts';
import { type Backend, describeDatabase } from './backend.ts';
import type { Tables } from './schema.ts';

const CHANNEL = 'deputy';
/** Any number will do that no other program in this database uses as an advisory lock. */
const WRITERS_LOCK = 0x64657075;
/** Long enough for a restart or a failover. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 250;
/** A runner that freezes inside a transaction holds up the others for no longer than this. */
const FROZEN_MS = 10_000;

/** The store on Postgres. Queries wait out a short outage. */
export async function postgresBackend(url: string): Promise<Backend> {
  const options: pg.PoolConfig = {
    connectionString: url,
    connectionTimeoutMillis: PATIENCE_MS,
    query_timeout: PATIENCE_MS,
    idle_in_transaction_session_timeout: FROZEN_MS,
    keepAlive: true,
    types: {
      getTypeParser: (type, format) =>
        type === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(type, format),
    },
  };
  await assertReachable(options);
  const readers = poolOf({ ...options, max: 4 });
  const writers = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: poolOf({ ...options, max: 1 }) }) });
  const query = (text: string, values: unknown[]) => patiently(url, () => readers.query(text, values));
  const retrying = { connect: async () => ({ query, release() {} }), end: () => readers.end() };
  const root = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: retrying as unknown as PostgresPool }) });
  const me = randomUUID();
  const closed = new AbortController();

  async function wasCommitted(transaction: string): Promise<boolean> {
    for (;;) {
      const status = await query('select pg_xact_status($1::xid8) as status', [transaction]).then(
        ({ rows }) => rows[0].status,
        // After a crash, the server has never heard of a transaction that did not reach its disk.
        (error) => (error.code === '22023' ? 'aborted' : Promise.reject(error)),
      );
      if (status !== 'in progress') return status === 'committed';
      await sleep(RETRY_MS);
    }
  }

  return {
    shared: true,
    sql: root,
    transact<T>(work: (db: Kysely<Tables>, topics: Set<string>) => Promise<T>): Promise<T> {
      let committing: { id: string; result: T } | undefined;
      return patiently(url, async () => {
        // The connection broke during the commit, and only the server knows how that ended.
        if (committing && (await wasCommitted(committing.id))) return committing.result;
        committing = undefined;
        return writers.transaction().execute(async (db) => {
          const begin = sql<{ id: string }>`select pg_advisory_xact_lock(${WRITERS_LOCK}), pg_current_xact_id() as id`;
          const id = (await begin.execute(db)).rows[0]?.id ?? '';
          const topics = new Set<string>();
          const result = await work(db, topics);
          if (topics.size > 0) await sql`select pg_notify(${CHANNEL}, ${JSON.stringify([me, ...topics])})`.execute(db);
          committing = { id, result };
          return result;
        });
      });
    },
    listen(ring) {
      void keepListening(options, closed.signal, (payload) => {
        const [sender, ...topics] = JSON.parse(payload) as string[];
        if (sender !== me) topics.forEach(ring);
      });
    },
    async close() {
      closed.abort();
      await Promise.all([readers.end(), writers.destroy()]);
    },
  };
}

function poolOf(options: pg.PoolConfig): pg.Pool {
  // A lost connection is reported by the query that next needs it.
  return new pg.Pool(options).on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

async function assertReachable(options: pg.PoolConfig): Promise<void> {
  const client = new pg.Client({ ...options, connectionTimeoutMillis: FROZEN_MS }).on('error', () => {});
  try {
    await client.connect();
  } catch (error) {
    throw unreachable(options.connectionString ?? '', error);
  } finally {
    await client.end();
  }
}

async function keepListening(
  options: pg.PoolConfig,
  stop: AbortSignal,
  hear: (payload: string) => void,
): Promise<void> {
  while (!stop.aborted) {
    const client = new pg.Client(options).on('notification', ({ payload }) => payload && hear(payload));
    const { promise: over, resolve } = Promise.withResolvers<unknown>();
    client.on('error', resolve).on('end', () => resolve(undefined));
    stop.addEventListener('abort', resolve);
    client.connect().then(() => client.query(`listen ${CHANNEL}`).catch(resolve), resolve);
    await over;
    stop.removeEventListener('abort', resolve);
    await client.end();
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}

async function patiently<T>(url: string, attempt: () => Promise<T>): Promise<T> {
  for (let deadline: number | undefined; ; await sleep(RETRY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isOutage(error)) throw error;
      deadline ??= Date.now() + PATIENCE_MS;
      if (Date.now() > deadline) throw unreachable(url, error);
    }
  }
}

function isOutage(error: unknown): boolean {
  if (error instanceof DeputyError) return false;
  const { code = '' } = error as { code?: string };
  // A broken connection, a shutdown or start-up, a frozen transaction cut off, too many clients, or the network.
  const known = /^(?:08|57P0[123]|25P03|53300|E(?:CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH))/;
  return known.test(code) || /^Connection terminated|not queryable|^Query read timeout|^timeout/.test(messageOf(error));
}

function unreachable(url: string, error: unknown): DeputyError {
  const cause = messageOf(error) || (error as { code?: string }).code;
  const fix = 'Start it, or correct "database" in config.json.';
  return new DeputyError('unavailable', `Cannot use the database ${describeDatabase(url)}: ${cause}. ${fix}`);
}
