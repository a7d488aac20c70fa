import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, writeFiles } from '../../e2e/rig/repository.ts';
import { newProject, openWorkspace } from '../../e2e/rig/workspace.ts';
import { checkCommit } from './checks.ts';
import { detectChecks } from './detect-checks.ts';
import { Git } from './git.ts';
import { layStandIns } from './stand-ins.ts';
import { countTests, withoutProgress } from './test-counts.ts';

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
  [{ 'go.mod': '', 'tools/test_x.py': '' }, /^go mod/, 'go test -v -count=1 ./...'],
  [{ 'Cargo.toml': '' }, /^cargo/, 'cargo test --no-fail-fast'],
  [{ Makefile: 'test := 1\ncheck:\n' }, undefined, 'make check'],
])('detects the checks of %j', async (files, install, check) => {
  const project = newProject(files);
  expect(await detectChecks(new Git(join(project, '.git'), project), 'HEAD', () => true)).toEqual({
    install: install && expect.stringMatching(install),
    check,
  });
});

const GROUPS = `[build-system]
[project]
optional-dependencies = { testing = [], dev = [] }
[dependency-groups]
dev = ["ruff"]
tests = ["freezegun>=1; os_name == 'posix'", { include-group = "base" }]
base = ["pytest", { include-group = "tests" }]
`;
const GROUPS_BY_PIP = `-q -e '.[testing]' 'freezegun>=1; os_name == '\\''posix'\\''' pytest`;

test.each([
  [{ 'pyproject.toml': GROUPS, 'uv.lock': '' }, ['uv'], 'uv sync --all-extras --group tests'],
  [{ 'pyproject.toml': GROUPS, 'uv.lock': '' }, [], GROUPS_BY_PIP],
  [{ 'pyproject.toml': `\uFEFF${GROUPS.replaceAll('\n', '\r\n')}`, 'poetry.lock': '' }, [], GROUPS_BY_PIP],
  [{ 'pyproject.toml': 'not TOML' }, [], '-q pytest'],
  [{ 'requirements/tests.txt': '', 'requirements-docs.txt': '' }, [], '-q -r requirements/tests.txt pytest'],
  [{ 'package.json': node(), 'yarn.lock': '' }, ['corepack'], 'corepack yarn install'],
])('installs %j with what the machine has: %j', async (files, programs, ending) => {
  const project = newProject({ 'test_a.py': '', ...files });
  const git = new Git(join(project, '.git'), project);
  const { install } = await detectChecks(git, 'HEAD', (name) => programs.includes(name));
  expect(install.slice(-ending.length)).toBe(ending);
});

test("stand-ins can be read, spare the project's files, follow no link and are no part of the result", async () => {
  const { clone, collect } = await openWorkspace(newProject({ '.profile': 'mine' }));
  layStandIns(clone);
  expect(['.mcp.json', '.profile'].map((name) => readFileSync(join(clone, name), 'utf8'))).toEqual(['', 'mine']);
  expect((await collect()).files).toEqual([]);

  const [linked, outside] = [newProject({ a: '' }), newProject({ a: '' })];
  symlinkSync(outside, join(linked, '.claude'));
  layStandIns(linked);
  expect(readdirSync(outside)).toEqual(['.git', 'a']);
});

test("checks see the commit and not the agent's clone, install first, and leave nothing", async () => {
  const { workspace, start, run, clone, collect } = await openWorkspace(newProject({ '.gitignore': 'forged' }));
  commitFiles(clone, { 'a.txt': 'a' });
  writeFiles(clone, { forged: '' });
  const { head } = await collect();
  const check = (settings) => checkCommit(workspace, start, head, settings, run, () => true);
  expect(await check({})).toEqual({ status: 'none' });
  expect(await check({ check: 'ls forged' })).toMatchObject({ status: 'failed', commit: head });
  expect(await check({ install: 'touch built', check: 'ls built a.txt' })).toMatchObject({ status: 'passed' });
  expect(await check({ install: 'echo offline; exit 7', check: 'true' })).toMatchObject({
    status: 'failed',
    exitCode: 7,
    output: 'offline',
    unprepared: true,
  });
  expect(readdirSync(dirname(clone))).toEqual(['repo']);
});

test('a change cannot do away with the check', async () => {
  const { workspace, start, run, clone, collect } = await openWorkspace(newProject({ Makefile: 'test:\n\tfalse\n' }));
  commitFiles(clone, { Makefile: 'all:\n' });
  const report = await checkCommit(workspace, start, (await collect()).head, {}, run, () => true);
  expect(report).toMatchObject({ status: 'failed', command: 'make test' });
});

test.each([
  ['ℹ tests 3\nℹ pass 2\nℹ fail 1', 2, 1],
  ['Test Suites: 1 passed, 1 total\nTests:       1 failed, 213 passed, 214 total', 213, 1],
  [' Test Files  4 passed (4)\n      Tests  12 passed (12)', 12, 0],
  ['===== 2 failed, 5 passed, 1 warning in 0.12s =====', 5, 2],
  ['test result: ok. 3 passed; 0 failed; 0 ignored\ntest result: ok. 4 passed; 0 failed', 7, 0],
  ['  8 passing (12ms)\n  1 failing', 8, 1],
  ['1 passed, 2 errors in 0.50s', 1, 2],
  ['==== 3 skipped in 0.01s ====', 0, 0],
  ['# tests 5\n# pass  4\n# fail  1', 4, 1],
  ['# { total: 9, pass: 7, fail: 2 }', 7, 2],
  ['  12 tests passed\n  1 test failed', 12, 1],
  ['ok | 6 passed | 0 failed (9ms)', 6, 0],
  ['packages/a test:       Tests  3 passed (3)\n@shop/b:test: ℹ pass 2\r\n@shop/b:test: ℹ fail 0', 5, 0],
  ['=== RUN   TestA\n--- PASS: TestA (0s)\n    --- PASS: TestA/x (0s)\n--- FAIL: TestB (0s)\nFAIL\tshop\t0.1s', 1, 1],
  ['?   \tshop\t[no test files]', 0, 0],
  ['--- FAIL: TestB (0s)\nFAIL\tshop\t0.1s', undefined, undefined],
  ['…cut\n=== RUN   TestA\n--- PASS: TestA (0s)\nok  \tshop\t0.1s', undefined, undefined],
  ['…cut\ntest result: ok. 3 passed; 0 failed', undefined, undefined],
  ['Found 2 errors in 1 file (checked 3 source files)', undefined, undefined],
  ['ok  \texample.com/shop\t0.01s', undefined, undefined],
])('counts the tests in %j', (output, passed, failed) => {
  expect(countTests(output)).toEqual({ passed, failed });
});

test('a Go failure is not buried under the tests that passed', () => {
  const passes = '=== RUN   TestA\n--- PASS: TestA (0s)\n'.repeat(3);
  expect(withoutProgress(`--- FAIL: TestB (0s)\n${passes}FAIL`)).toBe('--- FAIL: TestB (0s)\nFAIL');
});
