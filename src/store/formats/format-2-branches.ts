import type { Database } from '../database.ts';
import type { Vault } from '../vault.ts';

/** Format 1 kept bundles readable, and after the merge. A migration has no key, so this runs once the vault is open. */
export async function sealBundles(db: Database, vault: Vault): Promise<void> {
  const readable = () => db.sql.selectFrom('branches').where('bundle', 'not like', 'sealed:%');
  for (const { job } of await readable().select('job').execute()) {
    await db.atomically(async () => {
      const row = await readable().select('bundle').where('job', '=', job).executeTakeFirst();
      if (!row?.bundle) return;
      const owner = await db.sql.selectFrom('jobs').select('record').where('id', '=', Number(job)).executeTakeFirst();
      const isMerged = JSON.parse(owner?.record ?? '{}').landing?.state === 'merged';
      const bundle = isMerged ? null : vault.seal(row.bundle);
      await db.sql.updateTable('branches').set({ bundle }).where('job', '=', job).execute();
    });
  }
}
