import type { Kysely } from 'kysely';
import type { Tables } from './schema.ts';

/** What differs between SQLite and Postgres. */
export interface Backend {
  /** Whether runners on other machines use it too. */
  shared: boolean;
  /** For a single query outside a transaction. */
  sql: Kysely<Tables>;
  /**
   * Runs one transaction at a time, across all runners. `work` may be run again, if the connection was lost and nothing
   * was stored. The topics that it adds reach the other runners with the commit.
   */
  transact<T>(work: (sql: Kysely<Tables>, topics: Set<string>) => Promise<T>): Promise<T>;
  /** Reports the topics of other runners' transactions. Some may be missed. */
  listen(ring: (topic: string) => void): void;
  close(): Promise<void>;
}

/** The `database` setting without its login and options, to show. */
export function describeDatabase(url: string | undefined): string {
  if (!url) return 'sqlite';
  const { host, pathname } = new URL(url);
  return `postgres://${host}${pathname}`;
}
