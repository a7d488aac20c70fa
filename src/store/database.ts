import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter } from 'node:events';
import { type Dialect, Kysely } from 'kysely';
import { migrate, type Tables } from './schema.ts';

/** A waiter looks again this often even if nothing rang: timers lag after a laptop sleeps, and rows are the truth. */
const RECHECK_MS = 5000;

export interface Wait {
  /** Rung by `changed`: a stream's id, `notices`, or `events` for any stream. */
  topic: string;
  /** Epoch milliseconds. */
  deadline?: number;
  signal?: AbortSignal;
}

/** The connection, its transactions, and waiting for what other transactions commit. */
export class Database {
  readonly #root: Kysely<Tables>;
  readonly #transaction = new AsyncLocalStorage<{ db: Kysely<Tables>; topics: Set<string> }>();
  readonly #doorbell = new EventEmitter().setMaxListeners(0);

  private constructor(dialect: Dialect) {
    this.#root = new Kysely({ dialect });
  }

  static async open(dialect: Dialect): Promise<Database> {
    const database = new Database(dialect);
    await migrate(database.#root);
    return database;
  }

  /** Queries join the surrounding `atomically`, if there is one. */
  get sql(): Kysely<Tables> {
    return this.#transaction.getStore()?.db ?? this.#root;
  }

  /** All of `work` is stored, or none. It holds the only connection, so it must do nothing slow. Calls may nest. */
  async atomically<T>(work: () => Promise<T>): Promise<T> {
    if (this.#transaction.getStore()) return work();
    const topics = new Set<string>();
    const result = await this.#root.transaction().execute((db) => this.#transaction.run({ db, topics }, work));
    for (const topic of topics) this.#doorbell.emit(topic);
    return result;
  }

  /** Wakes those who wait on the topic, once the surrounding transaction commits. */
  changed(topic: string): void {
    this.#transaction.getStore()?.topics.add(topic);
  }

  /** The first value that `look` finds, or undefined at the deadline. An abort throws. */
  async until<T>(look: () => Promise<T | undefined>, { topic, deadline, signal }: Wait): Promise<T | undefined> {
    for (;;) {
      signal?.throwIfAborted();
      const { promise: rung, resolve } = Promise.withResolvers<void>();
      const ring = (): void => resolve();
      const left = (deadline ?? Infinity) - Date.now();
      const timer = setTimeout(ring, Math.max(0, Math.min(left, RECHECK_MS)));
      this.#doorbell.on(topic, ring);
      signal?.addEventListener('abort', ring);
      try {
        const found = await look();
        if (found !== undefined || left <= 0) return found;
        await rung;
      } finally {
        clearTimeout(timer);
        this.#doorbell.off(topic, ring);
        signal?.removeEventListener('abort', ring);
      }
    }
  }

  close(): Promise<void> {
    return this.#root.destroy();
  }
}
