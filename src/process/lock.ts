import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';

const SQLITE_BUSY = 5;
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
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw error;
  }
}

/** For each lock that this process holds or waits for, who in it comes next. */
const lines = new Map<string, (() => void)[]>();

/** Within this process, work takes the lock in the order that it asked, unless it is `urgent`. */
export async function withLock<T>(file: string, work: () => Promise<T>, { urgent = false } = {}): Promise<T> {
  const line = lines.get(file);
  if (line) await new Promise<void>((go) => (urgent ? line.unshift(go) : line.push(go)));
  else lines.set(file, []);
  let release: (() => void) | null = null;
  try {
    for (release = tryLock(file); !release; release = tryLock(file)) await sleep(RETRY_MS);
    return await work();
  } finally {
    release?.();
    const next = lines.get(file)?.shift();
    if (next) next();
    else lines.delete(file);
  }
}
