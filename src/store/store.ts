import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Redactor } from '../evidence/redact.ts';
import { Asks } from './asks.ts';
import { Cursors } from './cursors.ts';
import { Database } from './database.ts';
import { EventLog } from './event-log.ts';
import { Jobs } from './jobs.ts';
import { Notes } from './notes.ts';
import { Outbox } from './outbox.ts';
import { Spending } from './spending.ts';
import { sqliteDialect } from './sqlite.ts';
import { Vault } from './vault.ts';

export interface Store {
  db: Database;
  jobs: Jobs;
  events: EventLog;
  outbox: Outbox;
  cursors: Cursors;
  asks: Asks;
  spending: Spending;
  notes: Notes;
  vault: Vault;
}

export async function openStore(stateFolder: string, redact: Redactor): Promise<Store> {
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  const db = await Database.open(sqliteDialect(join(stateFolder, 'deputy.db')));
  const events = new EventLog(db, redact);
  return {
    db,
    jobs: new Jobs(db),
    events,
    outbox: new Outbox(db, events),
    cursors: new Cursors(db),
    asks: new Asks(db),
    spending: new Spending(db),
    notes: new Notes(db),
    vault: new Vault(join(stateFolder, 'vault.key')),
  };
}
