import { existsSync } from 'node:fs';
import type { Client } from '../client/client.ts';
import { withRunnerStopped } from '../client/stop-runner.ts';
import { DeputyError } from '../core/errors.ts';
import { createRedactor } from '../evidence/redact.ts';
import { readConfig } from '../store/config-file.ts';
import { moveHistory } from '../store/move-history.ts';
import { assertStateWhole } from '../store/state/faults.ts';
import { openStore, sqliteFile } from '../store/store.ts';
import { type JsonOption, print } from './terminal.ts';

/** Copies this machine's SQLite history into the configured Postgres. The SQLite file stays as it is. */
export async function importHistory(client: Client, options: JsonOption): Promise<void> {
  const { paths } = client;
  const { database } = readConfig(paths.config);
  if (!database) throw new DeputyError('config', `Set "database" in ${paths.config} to the Postgres URL first.`);
  const file = sqliteFile(paths.state);
  if (!existsSync(file)) throw new DeputyError('not-found', `There is no history to move: ${file} does not exist.`);

  const moved = await withRunnerStopped(client, async () => {
    assertStateWhole(paths, false);
    const redact = createRedactor([]);
    const from = await openStore(paths.state, redact);
    const to = await openStore(paths.state, redact, database);
    return moveHistory(from, to).finally(() => Promise.all([from.db.close(), to.db.close()]));
  });
  const next = 'Run `deputy runner start` on each machine.';
  print(options, moved, `Moved ${moved.jobs} jobs and ${moved.events} events. ${file} is unchanged. ${next}`);
}
