import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Redactor } from '../evidence/redact.ts';
import { Asks } from './asks.ts';
import { Branches } from './branches.ts';
import { Cursors } from './cursors.ts';
import { Database } from './database.ts';
import { EventLog } from './event-log.ts';
import { shareKeys } from './fleet-keys.ts';
import { Jobs } from './jobs.ts';
import { machineName, madeOnce } from './machine.ts';
import { Notes } from './notes.ts';
import { Outbox } from './outbox.ts';
import { ownSigningKeyFile } from './signing-key.ts';
import { Spending } from './spending.ts';
import { sqliteBackend } from './sqlite.ts';
import { Vault } from './vault.ts';

const VAULT_KEY = 'vault.key';

export interface Store {
  db: Database;
  /** This installation's name among the runners that share the database. */
  machine: string;
  jobs: Jobs;
  branches: Branches;
  events: EventLog;
  outbox: Outbox;
  cursors: Cursors;
  asks: Asks;
  spending: Spending;
  notes: Notes;
  vault: Vault;
}

export function sqliteFile(stateFolder: string): string {
  return join(stateFolder, 'deputy.db');
}

/** On SQLite in the state folder, or with `url` on Postgres. */
export async function openStore(stateFolder: string, redact: Redactor, url?: string): Promise<Store> {
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  const backend = url
    ? await (await import('./postgres.ts')).postgresBackend(url)
    : sqliteBackend(sqliteFile(stateFolder));
  const db = await Database.open(backend);
  const machine = machineName(stateFolder);
  const [ownKey, fleetKeys] = [join(stateFolder, VAULT_KEY), join(stateFolder, 'fleet')];
  madeOnce(ownKey, () => randomBytes(32));
  if (url) await shareKeys(db, url, fleetKeys, [ownKey, ownSigningKeyFile({ state: stateFolder })]);
  const events = new EventLog(db, redact);
  return {
    db,
    machine,
    jobs: new Jobs(db),
    branches: new Branches(db),
    events,
    outbox: new Outbox(db, events, machine),
    cursors: new Cursors(db),
    asks: new Asks(db),
    spending: new Spending(db),
    notes: new Notes(db),
    vault: new Vault(readFileSync(url ? join(fleetKeys, VAULT_KEY) : ownKey)),
  };
}
