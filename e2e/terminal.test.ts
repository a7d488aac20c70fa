import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { bash, FIX, SHOP, startDeputy } from './rig/deputy.ts';
import { git, makeRepository, writeFiles } from './rig/repository.ts';

let deputy;
beforeEach(async () => {
  deputy = await startDeputy({ jobs: { repairs: 1, retries: 0 } }, { ...SHOP, 'CLAUDE.md': 'House rule 31.\n' });
});
afterEach(() => deputy.close());

const json = async (...args) => JSON.parse((await deputy.cli([...args, '--json'])).stdout);

test('a task becomes a gated job, a checked branch and a merge', async () => {
  const { project, home, paths } = deputy;
  const task = 'fix `add`: it gives "-1" for $(2, 3)\nand \'nothing\' else';
  writeFiles(home, { 'old/notes.txt': 'x' });
  writeFiles(project, { 'draft.txt': 'mine' });
  const peek = bash('echo "[$NOT_ALLOWLISTED]"; node -p "JSON.stringify(process[\'e\' + \'nv\'])"');
  deputy.scene(task, peek, FIX, bash('rm -rf ~/old'), bash('deputy approve abcdef'), bash('echo x > left.txt'), {
    text: 'All 999 tests pass.',
  });
  const running = deputy.cli(['run', '--json', task], { cwd: project });

  const approval = await deputy.eventually(async () => {
    const [first] = await json('approvals');
    expect(first).toMatchObject({ job: '1', tier: 'L4', action: 'rm -rf ~/old', reason: expect.any(String) });
    return first;
  });
  expect((await json('show', '1')).status).toBe('waiting');
  expect(readdirSync(join(paths.state, 'dev_inbox'))).toEqual([`${approval.id}.json`]);
  const byAgent = await deputy.cli(['approve', approval.id], { env: { DEPUTY_JOB: 'x' } });
  expect(byAgent.exitCode).toBe(1);
  expect(existsSync(join(home, 'old'))).toBe(true);
  expect((await deputy.cli(['approve', approval.id])).exitCode).toBe(0);
  expect((await deputy.cli(['deny', approval.id])).stderr).toContain('already allowed');

  const { exitCode, stdout, stderr } = await running;
  const job = JSON.parse(stdout);
  expect(exitCode).toBe(0);
  expect(job).toMatchObject({
    task,
    status: 'success',
    branch: expect.stringMatching(/^claw\/delegation\/[\da-f-]{36}$/),
    filesChanged: ['add.js', 'left.txt'],
    commits: [expect.stringMatching(/ Fix add$/), expect.any(String)],
    checks: { status: 'passed', command: 'npm test', passed: 1 },
    gsdPhaseReached: null,
    costUsd: expect.any(Number),
  });
  expect(stderr).toContain('All 999 tests pass.');
  expect(existsSync(join(home, 'old'))).toBe(false);
  expect(deputy.heard()).toContain('House rule 31.');
  expect(deputy.heard()).toContain('Deputy never allows this');
  expect(deputy.heard()).not.toMatch(/must-not-reach-the-agent|sk-ant-dummy/);
  expect(readFileSync(join(project, 'add.js'), 'utf8')).toBe(SHOP['add.js']);
  expect((await deputy.cli(['diff', '1'])).stdout).toContain('+export const add = (a, b) => a + b;');

  expect((await deputy.cli(['merge', '1'])).stdout).toMatch(/merged/i);
  expect(readFileSync(join(project, 'add.js'), 'utf8')).toContain('a + b');
  expect(git(project, 'status', '--porcelain')).toBe('?? draft.txt');
  expect(readdirSync(paths.work)).toEqual([]);
  expect((await deputy.cli(['merge', '1'])).stderr).toContain('already merged');
  expect((await deputy.cli(['undo', '1'])).exitCode).toBe(0);
  expect(readFileSync(join(project, 'add.js'), 'utf8')).toBe(SHOP['add.js']);
});

test("failing checks go back to the agent a bounded number of times, and the result is Deputy's word", async () => {
  deputy.scene('claim success', bash('echo x > other.txt'), { text: 'Done, tests pass.' });
  deputy.scene('Deputy ran', { text: 'They really do.' });
  const { exitCode, stdout } = await deputy.cli(['run', '--project', 'shop', 'claim success']);
  expect(exitCode).toBe(1);
  const [job] = await json('jobs');
  expect(job).toMatchObject({ status: 'checks-failed', checks: { status: 'failed', failed: 1, baseFailed: true } });
  expect(stdout).toContain('1 failed');
  expect((await deputy.events(job.id)).filter(({ type }) => type === 'agent.ended')).toHaveLength(2);

  expect((await deputy.cli(['discard', job.id])).exitCode).toBe(0);
  expect(git(deputy.project, 'branch', '--list', job.branch)).toBe('');

  deputy.scene('Deputy ran', FIX);
  expect((await json('run', '--project', 'shop', 'claim success')).status).toBe('success');
});

test('a project with no checks says so, and a job that changes nothing says that', async () => {
  const notes = join(deputy.projects, 'notes');
  writeFiles(notes, { 'a.md': 'a' });
  deputy.scene('add a note', bash('echo b > b.md'));
  expect((await deputy.cli(['run', '--project', notes, 'add a note'])).stdout).toMatch(/No checks found/);
  expect(await json('run', '--project', notes, 'just look')).toMatchObject({ status: 'no-change', commits: [] });
});

test('a model error or a dead agent fails the job with its work kept, and it can go on', async () => {
  const refused = await deputy.ended(await deputy.start('hit an error', FIX, { status: 500 }));
  expect(refused).toMatchObject({ status: 'failed', filesChanged: ['add.js'] });
  expect(refused.outcome.problem).toContain('500');

  const id = await deputy.start('die midway', bash('echo x > half.txt'), { delayMs: 600_000 });
  await deputy.eventually(() => expect(deputy.model.requests.at(-1).body.messages.length).toBeGreaterThan(2));
  const { branch } = await deputy.call('show', { job: id });
  await deputy.eventually(() => expect(existsSync(join(deputy.cloneOf(branch), 'half.txt'))).toBe(true));
  for (const pid of deputy.processesOf(branch)) process.kill(Number(pid), 'SIGKILL');
  expect(await deputy.ended(id)).toMatchObject({ status: 'failed', filesChanged: ['half.txt'] });
  deputy.scene('Your work was interrupted', FIX);
  await deputy.cli(['resume', id]);
  expect(await deputy.ended(id)).toMatchObject({ status: 'success', filesChanged: ['add.js', 'half.txt'] });
});

test('bad requests get one clear message, and nothing is started', async () => {
  const { root, projects } = deputy;
  for (const folder of [`${projects}-old`, join(projects, 'blog')]) makeRepository(folder, SHOP);
  symlinkSync(makeRepository(join(root, 'secret'), SHOP), join(projects, 'link'));
  const before = (await json('jobs')).length;
  const cases = [
    [['run', '-p', 'shop', '  '], /empty/],
    [['run', '-p', 'shop', '-'], /256 KB/, { input: 'x'.repeat(256 * 1024 + 1) }],
    [['run', '-p', 'shpo', 'fix'], /no project "shpo".*shop/],
    [['run', '-p', `${projects}-old`, 'fix'], /outside.*"projectRoots": \[.*-old"\]/],
    [['run', '-p', join(projects, 'link'), 'fix'], /leads to .*secret.*outside/],
    [['run', '-p', join(projects, 'shop/../../secret'), 'fix'], /outside/],
    [['run', 'fix it'], /Which project/, { cwd: projects }],
    [['run', '-p', 'shop', '-m', 'hasty', 'fix'], /no method "hasty"/],
    [['run', '-p', 'shop', '-a', 'hal', 'fix'], /no agent "hal"/],
    [['show', '999'], /no job "999"/],
    [['approve', 'nope'], /nope/],
  ];
  for (const [args, message, options] of cases) {
    const { exitCode, stderr } = await deputy.cli(args, options);
    expect({ args, failed: exitCode > 0, stderr }).toEqual({
      args,
      failed: true,
      stderr: expect.stringMatching(message),
    });
    expect(stderr).not.toMatch(/\n\s+at /);
  }
  expect(await json('jobs')).toHaveLength(before);
});

test('a missing, mistyped or closed configuration names the cause and the fix', async () => {
  const other = join(deputy.root, 'other');
  mkdirSync(other);
  const valid = JSON.parse(readFileSync(deputy.paths.config, 'utf8'));
  const attempt = async (config) => {
    if (config) writeFileSync(join(other, 'config.json'), typeof config === 'string' ? config : JSON.stringify(config));
    return (await deputy.cli(['run', '-p', 'shop', 'fix'], { env: { DEPUTY_HOME: other } })).stderr;
  };
  try {
    expect(await attempt()).toContain('deputy init');
    expect(await attempt('{ "channels": ')).toMatch(/config.json.*line 1/s);
    expect(await attempt({ ...valid, peers: undefined, peer: ['local'] })).toMatch(/"peer".*"peers"/s);
    expect(await attempt({ ...valid, gate: { jobs: 'enforced' } })).toMatch(/gate.jobs.*enforce/s);
    expect(await attempt({ ...valid, channels: ['telegram'] })).toContain('"channels": ["telegram", "cli"]');
    expect(await attempt({ ...valid, peers: ['111'] })).toContain('"peers": ["111", "local"]');
  } finally {
    await deputy.cli(['runner', 'stop'], { env: { DEPUTY_HOME: other } });
  }
});
