import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, writeFiles } from '../../e2e/rig/repository.ts';
import { newProject, openWorkspace } from '../../e2e/rig/workspace.ts';
import { checkCommit } from './checks.ts';
import { detectChecks } from './detect-checks.ts';
import { Git } from './git.ts';
import { countTests } from './test-counts.ts';

const node = (more = {}) => JSON.stringify({ scripts: { test: 'x' }, dependencies: { x: '1' }, ...more });

test.each([
  [{ 'package.json': node(), 'package-lock.json': '' }, /^npm ci/, 'npm test'],
  [{ 'package.json': `\uFEFF${node({ dependencies: {} })}` }, undefined, 'npm test'],
  [{ 'package.json': node(), 'pnpm-lock.yaml': '' }, /^pnpm install/, 'pnpm test'],
  [{ 'package.json': node({ packageManager: 'yarn@4.0.0' }) }, /^yarn install/, 'yarn test'],
  [{ 'package.json': node(), 'bun.lock': '' }, /^bun install/, 'bun run test'],
  [{ 'package.json': node({ scripts: {} }), Makefile: 'lint test: x\n' }, /^npm install/, 'make test'],
  [{ 'package.json': '{ "scripts": { "test": "echo \\"Error: no test specified\\"" } }' }, undefined, undefined],
  [{ 'package.json': 'not JSON' }, undefined, undefined],
  [{ 'tests/test_a.py': '', 'requirements.txt': '' }, /-r requirements.txt/, '.venv/bin/python -m pytest'],
  [{ 'test_a.py': '', 'uv.lock': '' }, /^uv sync/, 'uv run --with pytest pytest'],
  [{ 'go.mod': '', 'tools/test_x.py': '' }, /^go mod/, 'go test ./...'],
  [{ 'Cargo.toml': '' }, /^cargo/, 'cargo test'],
  [{ Makefile: 'test := 1\ncheck:\n' }, undefined, 'make check'],
])('detects the checks of %j', async (files, install, check) => {
  const project = newProject(files);
  expect(await detectChecks(new Git(join(project, '.git'), project), 'HEAD')).toEqual({
    install: install && expect.stringMatching(install),
    check,
  });
});

test("checks see the commit and not the agent's clone, install first, and leave nothing", async () => {
  const { workspace, start, run, clone, collect } = await openWorkspace(newProject({ '.gitignore': 'forged' }));
  commitFiles(clone, { 'a.txt': 'a' });
  writeFiles(clone, { forged: '' });
  const { head } = await collect();
  const check = (settings) => checkCommit(workspace, start, head, settings, run);
  expect(await check({})).toEqual({ status: 'none' });
  expect(await check({ check: 'ls forged' })).toMatchObject({ status: 'failed', commit: head });
  expect(await check({ install: 'touch built', check: 'ls built a.txt' })).toMatchObject({ status: 'passed' });
  expect(await check({ install: 'echo offline; exit 7', check: 'true' })).toMatchObject({
    status: 'failed',
    exitCode: 7,
    output: 'offline',
  });
  expect(readdirSync(dirname(clone))).toEqual(['repo']);
});

test('a change cannot do away with the check', async () => {
  const { workspace, start, run, clone, collect } = await openWorkspace(newProject({ Makefile: 'test:\n\tfalse\n' }));
  commitFiles(clone, { Makefile: 'all:\n' });
  const report = await checkCommit(workspace, start, (await collect()).head, {}, run);
  expect(report).toMatchObject({ status: 'failed', command: 'make test' });
});

test.each([
  ['ℹ tests 3\nℹ pass 2\nℹ fail 1', 2, 1],
  ['Test Suites: 1 passed, 1 total\nTests:       1 failed, 213 passed, 214 total', 213, 1],
  [' Test Files  4 passed (4)\n      Tests  12 passed (12)', 12, 0],
  ['===== 2 failed, 5 passed, 1 warning in 0.12s =====', 5, 2],
  ['test result: ok. 3 passed; 0 failed; 0 ignored\ntest result: ok. 4 passed; 0 failed', 7, 0],
  ['  8 passing (12ms)\n  1 failing', 8, 1],
  ['ok  \texample.com/shop\t0.01s', undefined, undefined],
])('counts the tests in %j', (output, passed, failed) => {
  expect(countTests(output)).toEqual({ passed, failed });
});
