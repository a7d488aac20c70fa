import { randomUUID } from 'node:crypto';
import { chownSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { listen } from './loopback.ts';

const OWN = fileURLToPath(new URL('../../.tools/postgres/bin', import.meta.url));
export const [POSTGRES_BIN] = [...globSync('/usr/lib/postgresql/*/bin'), OWN];
const NOBODY = 65534;

/** A real Postgres on loopback, with its data in a scratch folder. Call `close` afterwards. */
export async function startPostgres() {
  const folder = mkdtempSync('/tmp/deputy-postgres-');
  const data = join(folder, 'data');
  // Postgres refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    execa(join(POSTGRES_BIN, program), args, { ...user, cwd: folder, stdout: 'ignore' });

  const probe = await listen(createServer());
  await probe.close();
  writeFileSync(join(folder, 'password'), 'first-password');
  await run('initdb', '-D', data, '-U', 'deputy', '--pwfile=password', '-A', 'scram-sha-256', '-E', 'UTF8', '-N');
  const settings = `-p ${probe.port} -k ${folder} -h 127.0.0.1`;
  const start = () => run('pg_ctl', '-D', data, '-l', 'log', '-o', settings, '-w', 'start');
  const stop = () => run('pg_ctl', '-D', data, '-m', 'immediate', '-w', 'stop');
  await start();

  const urlOf = (name) => `postgres://deputy:first-password@127.0.0.1:${probe.port}/${name}`;
  const query = (url, text) => run('psql', url, '-c', text);
  return {
    start,
    /** As in a crash: nothing is flushed, and no client is warned. */
    stop,
    query,
    dump: async (url) => (await execa(join(POSTGRES_BIN, 'pg_dump'), [url])).stdout,
    /** The URL of a new, empty database. */
    async database() {
      const name = `d${randomUUID().replaceAll('-', '')}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true });
    },
  };
}
