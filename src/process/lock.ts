import { mkdirSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneAtATime, type Queue } from '../core/one-at-a-time.ts';

const SQLITE_BUSY = 5;
const SQLITE_NOTADB = 26;
const RETRY_MS = 15;

/**
 * Takes the lock and returns its release, or null if it is held. It is an exclusive transaction on an empty SQLite
 * file, which the kernel frees the moment its holder dies: there is no stale lock to time out.
 */
export function tryLock(file: string): (() => void) | null {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new DatabaseSync(file);
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    const { errcode } = error as { errcode?: number };
    if (errcode === SQLITE_BUSY) return null;
    if (errcode !== SQLITE_NOTADB) throw error;
    // What is in the file means nothing.
    truncateSync(file);
    return tryLock(file);
  }
}

/** By file. A lock belongs to the whole process, so its queue does too. */
const queues = new Map<string, Queue>();

/** Within this process, work takes the lock in the order that it asked, unless it is `urgent`. */
export function withLock<T>(file: string, work: () => Promise<T>, { urgent = false } = {}): Promise<T> {
  const inTurn = queues.get(file) ?? oneAtATime();
  queues.set(file, inTurn);
  return inTurn(() => holding(file, work), { urgent });
}

async function holding<T>(file: string, work: () => Promise<T>): Promise<T> {
  let release = tryLock(file);
  for (; !release; release = tryLock(file)) await sleep(RETRY_MS);
  try {
    return await work();
  } finally {
    release();
  }
}
