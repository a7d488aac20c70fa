import { randomBytes, scryptSync } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import { replaceFileSync } from '../process/replace-file.ts';
import type { Database } from './database.ts';
import { KeyedTable } from './keyed-table.ts';
import { Vault } from './vault.ts';

/** Key files by name, in base64. */
type Keys = Record<string, string>;

/**
 * A fleet has one set of keys: those of its first runner. They reach the others through the database, sealed under its
 * password, so that a dump gives none away. Each runner keeps a copy in `folder`, and with that seals them under a new
 * password.
 */
export async function shareKeys(db: Database, url: string, folder: string, own: string[]): Promise<void> {
  const shared = new KeyedTable(db, 'fleetKeys');
  const password = decodeURIComponent(new URL(url).password) || process.env.PGPASSWORD || '';
  const under = (salt: string): Vault => new Vault(scryptSync(password, salt, 32));
  const read = (file: string): string => readFileSync(file, 'base64');
  const names = own.map((file) => basename(file));

  const keys = await db.atomically(async () => {
    const ring = await shared.get('fleet');
    const salt = ring?.salt ?? randomBytes(16).toString('hex');
    const vault = under(salt);
    const opened = ring?.sealed.map((sealed) => vault.tryOpen(sealed)).find(Boolean);
    if (opened) return JSON.parse(opened) as Keys;

    const files = ring ? names.map((name) => join(folder, name)) : own;
    const mine: Keys = Object.fromEntries(files.map((file, at) => [names[at], existsSync(file) ? read(file) : '']));
    const text = JSON.stringify(mine);
    const fingerprint = scryptSync(text, salt, 16).toString('hex');
    if (ring && ring.fingerprint !== fingerprint) {
      throw new DeputyError(
        'refused',
        "The fleet's keys are sealed under another database password. Start one of its runners with this password " +
          `first, or copy that runner's state/fleet folder to ${folder}.`,
      );
    }
    await shared.set('fleet', { salt, fingerprint, sealed: [...(ring?.sealed ?? []), vault.seal(text)] });
    return mine;
  });
  for (const name of names) replaceFileSync(join(folder, name), Buffer.from(keys[name] ?? '', 'base64'));
}
