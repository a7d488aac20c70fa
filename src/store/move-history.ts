import type { Kysely } from 'kysely';
import { DeputyError } from '../core/errors.ts';
import type { Store } from './store.ts';

type Row = Record<string, unknown>;

/** Postgres takes 65,535 values in one statement. */
const BATCH_ROWS = 500;

/** Copies all that one store holds into another that has no history. Nothing is stored unless every chain arrives whole. */
export function moveHistory(from: Store, to: Store): Promise<{ jobs: number; events: number }> {
  return to.db.atomically(async () => {
    if ((await to.events.streams()).length > 0) {
      const why = 'Job numbers are part of the evidence, so two histories cannot be joined.';
      throw new DeputyError('conflict', `The database has a history already. ${why} Use a new, empty database.`);
    }
    const [source, target] = [from.db.sql, to.db.sql] as unknown as [
      Kysely<Record<string, Row>>,
      Kysely<Record<string, Row>>,
    ];
    for (const { name: table } of await source.introspection.getTables()) {
      // Events are hashed as they stand, and hold nothing sealed.
      const resealed = (value: unknown): unknown =>
        typeof value === 'string' && table !== 'events' ? from.vault.handOver(value, to.vault) : value;
      let batch: Row[] = [];
      const flush = async (): Promise<void> => {
        if (batch.length === 0) return;
        // A runner that was started first has already left rows about itself.
        await target
          .insertInto(table)
          .values(batch)
          .onConflict((row) => row.doNothing())
          .execute();
        batch = [];
      };
      for await (const row of source.selectFrom(table).selectAll().stream()) {
        batch.push(Object.fromEntries(Object.entries(row).map(([column, value]) => [column, resealed(value)])));
        if (batch.length === BATCH_ROWS) await flush();
      }
      await flush();
    }

    const streams = await from.events.streams();
    for (const { name } of streams) {
      const [there, here] = [await to.events.verify(name), await from.events.verify(name)];
      if (JSON.stringify(there) !== JSON.stringify(here)) {
        throw new DeputyError('internal', `The log of ${name} did not arrive as it was. Nothing was moved.`);
      }
    }
    const jobs = await to.db.sql.selectFrom('jobs').select('id').execute();
    return { jobs: jobs.length, events: streams.reduce((sum, { entries }) => sum + entries, 0) };
  });
}
