import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresDialect, type PostgresPool } from 'kysely';
import postgres from 'postgres';
import { DeputyError, messageOf } from '../core/errors.ts';
import { describeDatabase } from './backend.ts';
import type { Tables } from './schema.ts';

/** Long enough for a restart or a failover. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 250;
/** A runner that freezes inside a transaction holds up the others for no longer than this. */
const FROZEN_MS = 10_000;
const BIGINT = 20;

type Query = (text: string, values: unknown[]) => Promise<{ command: string; rowCount: number; rows: unknown[] }>;

export function connect(url: string, options: postgres.Options<never> = {}): postgres.Sql {
  return postgres(url, {
    connect_timeout: FROZEN_MS / 1000,
    max_lifetime: null,
    fetch_types: false,
    backoff: () => RETRY_MS / 1000,
    onnotice() {},
    connection: { idle_in_transaction_session_timeout: FROZEN_MS },
    ...options,
    types: { bigint: { to: BIGINT, from: [BIGINT], serialize: String, parse: Number } },
  }) as postgres.Sql;
}

/** A server that has vanished without closing the connection never answers, so each query has a limit. */
export function queryOn(client: postgres.Sql): Query {
  return (text, values) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(connectionLost()), PATIENCE_MS);
      client
        .unsafe(text, values as never[], { prepare: true })
        .then((rows) => resolve({ command: rows.command, rowCount: rows.count, rows: [...rows] }))
        // Kysely adds to an error's stack, which the driver's own errors do not allow.
        .catch((error) => reject(Object.assign(new Error(error.message, { cause: error }), { code: error.code })))
        .finally(() => clearTimeout(timer));
    });
}

/** One connection, for transactions. The driver would reconnect by itself, and run the rest of one outside it. */
export class Session {
  #isLost = false;
  readonly #client: postgres.Sql;
  readonly sql: Kysely<Tables>;

  constructor(url: string) {
    const onclose = (): void => {
      this.#isLost = true;
    };
    this.#client = connect(url, { max: 1, onclose });
    const query = queryOn(this.#client);
    this.sql = kyselyOver((text, values) => (this.#isLost ? Promise.reject(connectionLost()) : query(text, values)));
  }

  end(): Promise<void> {
    this.#isLost = true;
    return this.#client.end({ timeout: 0 });
  }
}

export function kyselyOver(query: Query): Kysely<Tables> {
  const pool = { connect: async () => ({ query, release() {} }), end: async () => {} };
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool: pool as unknown as PostgresPool }) });
}

/** Waits out a short outage. */
export async function patiently<T>(url: string, attempt: () => Promise<T>): Promise<T> {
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

/** A broken connection, a shutdown or start-up, a frozen transaction cut off, too many clients, or the network. */
const OUTAGE = /^(?:08|57P0[123]|25P03|53300|CONNECT|E(?:CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH))/;

export function isOutage(error: unknown): boolean {
  return OUTAGE.test(String((error as { code?: string }).code));
}

export function unreachable(url: string, error: unknown): DeputyError {
  const cause = messageOf(error) || (error as { code?: string }).code;
  const fix = 'Start it, or correct "database" in config.json.';
  return new DeputyError('unavailable', `Cannot use the database ${describeDatabase(url)}: ${cause}. ${fix}`);
}

function connectionLost(): Error {
  return Object.assign(new Error('The connection was lost'), { code: 'CONNECTION_CLOSED' });
}
