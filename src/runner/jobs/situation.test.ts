import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { defaultConfig } from '../../core/config.ts';
import { LOCAL } from '../../core/job.ts';
import { createRedactor } from '../../evidence/redact.ts';
import { noteKey } from '../../store/notes.ts';
import { openStore } from '../../store/store.ts';
import { situationOf } from './situation.ts';

test('"Which project?" is answered with the names on its card, for a git URL too', async () => {
  const state = mkdtempSync(join(tmpdir(), 'situation-'));
  const store = await openStore(state, createRedactor([]));
  onTestFinished(() => store.db.close().then(() => rmSync(state, { recursive: true })));
  const url = 'git@example.com:acme/storefront.git';
  const config = { ...defaultConfig(), projects: { shop: { url } } };
  const caller = { ...LOCAL, via: 'person' };
  await store.notes.set('draft', noteKey(caller), { choices: ['/code/blog', url], at: new Date().toISOString() });

  const { choosing } = await situationOf({ store, settings: { current: () => ({ config }) } }, caller);

  expect(choosing.names).toEqual(['blog', 'shop']);
});
