import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KeyedValues } from '../keyed-values.ts';
import { openSqlite } from '../sqlite.ts';
import { type Store, sqliteFile, vaultKeyFile } from '../store.ts';
import { hasContent } from './database-file.ts';

type Installation = KeyedValues['installation'];

/** Has the database remember the files that it belongs with, and the highest job number that evidence bears. */
export async function recordInstallation(store: Store, state: string): Promise<void> {
  if (store.db.shared) return;
  const known = await store.installation.get('this');
  const lastJob = Math.max(known?.lastJob ?? 0, lastJobInEvidence(state));
  const now = { machine: store.machine, vaultKey: digestOf(readFileSync(vaultKeyFile(state))), lastJob };
  // On a full disk, a runner must still start.
  if (JSON.stringify(now) !== JSON.stringify(known)) await store.installation.set('this', now).catch(console.error);
}

/** What a sound database of any format remembers, read before anything migrates it. Undefined if there is none. */
export function readInstallation(state: string): (Partial<Installation> & { lastJob: number }) | undefined {
  if (!hasContent(sqliteFile(state))) return undefined;
  using database = openSqlite(sqliteFile(state));
  const has = (table: string): unknown => database.prepare('select 1 from sqlite_schema where name = ?').get(table);
  if (!has('jobs')) return undefined;
  const newest = database
    .prepare("select id, record ->> 'machine' as machine from jobs order by id desc limit 1")
    .get();
  const row = has('installation') ? database.prepare('select value from installation').get() : undefined;
  const known: Partial<Installation> = row ? JSON.parse(String(row.value)) : {};
  const machine = known.machine ?? (newest?.machine ? String(newest.machine) : undefined);
  return { ...known, machine, lastJob: Math.max(known.lastJob ?? 0, Number(newest?.id ?? 0)) };
}

export function lastJobInEvidence(state: string): number {
  const names = globSync('job-*.json', { cwd: join(state, 'evidence') });
  return names.reduce((last, name) => Math.max(last, Number.parseInt(name.slice('job-'.length), 10) || 0), 0);
}

export function digestOf(key: Buffer): string {
  return createHash('sha256').update(key).digest('hex');
}
