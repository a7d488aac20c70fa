import { statSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import { isDamage, openSqlite } from '../sqlite.ts';

/** A database with the files that SQLite keeps beside it. */
export function withSideFiles(file: string): string[] {
  return [file, `${file}-wal`, `${file}-shm`];
}

/** Opening a missing or empty database would make a new one, and drop its write-ahead log. */
export function hasContent(file: string): boolean {
  return Boolean(statSync(file, { throwIfNoEntry: false })?.size);
}

/** What SQLite finds wrong with the file, if anything. */
export function damageIn(file: string): string | undefined {
  if (!hasContent(file)) return undefined;
  using database = openSqlite(file);
  try {
    return database.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok' ? undefined : 'some pages are broken';
  } catch (error) {
    if (isDamage(error)) return messageOf(error);
    throw error;
  }
}

/** Copies the database as it is at one moment, whoever is writing to it. */
export function copyDatabase(file: string, copy: string): void {
  using database = openSqlite(file);
  database.prepare('VACUUM INTO ?').run(copy);
}
