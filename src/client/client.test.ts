import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../../e2e/rig/repository.ts';
import { LOCAL } from '../core/job.ts';
import { deputyPaths } from '../core/paths.ts';
import { Client } from './client.ts';

test('a burst of calls tries one runner, and a later call tries again', async () => {
  const home = scratchDir();
  writeFiles(home, {
    '.deputy/config.json': JSON.stringify({
      channels: ['cli'],
      peers: ['local'],
      projectRoots: [home],
      envAllowlist: ['PATH'],
    }),
    'dies.cjs': "require('node:fs').appendFileSync('starts', 'x');",
  });
  const client = new Client(deputyPaths({ HOME: home }), join(home, 'dies.cjs'), {});
  const call = () => expect(client.call('jobs', {}, { ...LOCAL, via: 'person' })).rejects.toThrow('did not start');
  await Promise.all(Array.from({ length: 20 }, call));
  await call();
  expect(readFileSync(join(home, '.deputy/starts'), 'utf8')).toBe('xx');
});
