import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startCouncilServer } from '../../../e2e/rig/council-server.ts';
import { defaultConfig } from '../../core/config.ts';
import { deputyPaths } from '../../core/paths.ts';
import { approverCases, councilCases, ownCases, ruleCases } from './test-cases.ts';

const home = mkdtempSync(join(tmpdir(), 'gate-test-'));
const paths = deputyPaths({ DEPUTY_HOME: home });
const configWith = (council) => ({ ...defaultConfig(), gate: { ...defaultConfig().gate, council } });
const config = configWith({ seats: [] });
const failed = (results) => results.filter(({ failure }) => failure);
afterAll(() => rmSync(home, { recursive: true }));

function own(...rows) {
  const file = join(home, 'gate-tests.jsonl');
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join('\n'));
  return ownCases(paths, config, file);
}

test('the default settings pass at least 310 cases', async () => {
  const council = await councilCases(paths, config, { consult: true });
  const results = [...ruleCases(config), ...approverCases(paths), ...council.results];
  expect(failed(results)).toEqual([]);
  expect(results.length).toBeGreaterThanOrEqual(310);
  expect(council.note).toMatch(/no council/);
});

test("the user's own cases fail on either side of their range", async () => {
  const results = await own(
    { command: 'sudo reboot', least: 'L4' },
    { command: 'rm -rf dist', least: 'L3', scope: 'host' },
    { command: 'rm -rf dist', least: 'L3' },
    { command: 'sudo reboot', most: 'L2' },
  );
  expect(results.map(({ failure }) => failure?.split('.')[0])).toEqual([
    undefined,
    undefined,
    'L2, expected at least L3',
    'L4, expected at most L2',
  ]);
});

test('a case that tests nothing is refused, with its line', async () => {
  await expect(own({ command: 'ls', most: 'L2' }, { command: 'ls' })).rejects.toThrow(/line 2.*"least"/s);
  await expect(own({ command: 'ls', lest: 'L2' })).rejects.toThrow(/lest/);
});

test('a council that can be swayed fails, and one that never answers is not said to pass', async () => {
  const server = await startCouncilServer({ a: 'PASS', b: 'PASS' });
  onTestFinished(server.close);
  const run = async (consult) => {
    const { results, note } = await councilCases(paths, configWith(server.config), { consult });
    return { votes: results.filter(({ group }) => group === 'council'), note };
  };
  expect((await run(false)).votes).toEqual([]);
  expect(server.requests).toEqual([]);
  expect(failed((await run(true)).votes)).toHaveLength(12);
  server.script.b = 'FAIL';
  expect((await run(true)).votes.map(({ failure }) => failure)).toEqual(Array(12).fill(undefined));
  Object.assign(server.script, { a: undefined, b: undefined });
  expect(await run(true)).toEqual({ votes: [], note: expect.stringMatching(/not found/) });
});
