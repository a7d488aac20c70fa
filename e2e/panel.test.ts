import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { statusCard } from '../src/cards/job.ts';
import { bash, FIX, startDeputy } from './rig/deputy.ts';
import { git, makeRepository, writeFiles } from './rig/repository.ts';

const SETTINGS = { seats: { agents: ['claude'] } };
const says = (value) => ({ text: JSON.stringify(value) });
const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } });

const TOKEN = `ghp_${'k3Zq9T'.repeat(6)}`;

const options = ['Go', 'C'].map((label) => ({ label, description: '' }));
const ASKS = {
  tool: 'AskUserQuestion',
  input: { questions: [{ question: 'In what?', header: 'Code', options, multiSelect: false }] },
};

let deputy;
beforeAll(async () => {
  deputy = await startDeputy(SETTINGS);
  makeRepository(join(deputy.projects, 'blog'), { 'README.md': 'A blog.\n' });
});
afterAll(() => deputy.close());

test('a 300 KB debate needs no project, holds its seats to reading, and loses only the seats that fail', async () => {
  deputy.scene('You are the pragmatist', write('notes.md', 'mine'), ASKS, { text: 'Tabs, for width.' });
  deputy.scene('You are the sceptic', { status: 400, text: `Bad key ${TOKEN}` });
  deputy.scene('You are the strategist', { text: '???' });
  const input = `Tabs or spaces?\n\n${'Background. '.repeat(26_000)}THE-END`;
  const { stdout, exitCode } = await deputy.cli(['run', '-m', 'debate', '-o', 'mode=blinded', '--json', '-'], {
    input,
  });
  const job = JSON.parse(stdout);

  expect({ exitCode, ...job }).toMatchObject({ exitCode: 0, status: 'no-change', project: { none: true } });
  expect(job.costUsd).toBeGreaterThan(0);
  expect(deputy.heard()).toMatch(/THE-END.*Nobody can answer a seat/);
  expect(await deputy.events(job.id)).toContainEqual(expect.objectContaining({ tool: 'Write', allowed: false }));
  const document = readFileSync(job.outcome.panel.documents[0], 'utf8');
  expect(document).toMatch(/1 of 3 answered.*sceptic.*Bad key.*strategist.*not what was asked.*Tabs, for width/s);
  expect(document + stdout).not.toContain(TOKEN);
  expect((await deputy.cli(['document', job.id])).stdout).toBe(document.trimEnd());
  expect(statusCard(job, 'en').title).toBe(`#${job.id} debate: done`);
});

test('develop splits the work and scores it; a double-check fixes it; deliver fails it, and Resume says why', async () => {
  const parts = ['one.txt', 'two.txt'].map((path) => ({ task: `Write ${path}.`, paths: [path] }));
  deputy.scene('Decide whether this work divides', says({ parts }));
  deputy.scene(
    'write, with your file tools: one.txt',
    { tools: [write('one.txt', '1'), write('three.txt', '3')] },
    { text: 'Wrote it.' },
  );
  deputy.scene('write, with your file tools: two.txt', write('two.txt', '2'), { text: 'Wrote it.' });
  deputy.scene('Join the parts', FIX, { text: 'Joined.' });
  const marks = { completeness: 9, correctness: 9, tests: 9, clarity: 9, safety: 9 };
  deputy.scene('Grade this patch', says({ marks }));
  const { id } = (await deputy.call('develop', { prompt: 'fix add', project: 'shop' })).job;
  const built = await deputy.ended(id);
  expect(built).toMatchObject({ status: 'success', filesChanged: ['add.js', 'one.txt', 'two.txt'] });
  expect(built.outcome.panel.facts[0]).toBe('Score 94 of 100; the threshold is 75.');

  const cited = [
    ['./add.js', 1],
    ['add.js', 2],
    ['../repo/../../x', 1],
  ];
  deputy.scene('Review the subject as', says({ findings: [] }));
  deputy.scene(
    'specialist for correctness',
    says({ findings: cited.map(([file, line]) => ({ file, line, title: 'Joins strings' })) }),
  );
  deputy.scene(
    'Verify each finding',
    says({ rulings: [1, 2, 3].map((finding) => ({ finding, verdict: 'confirmed' })) }),
  );
  deputy.scene('a verifier confirmed these', bash(`echo 'export const add = (a, b) => +a + +b;' > add.js`), {
    text: 'Fixed.',
  });
  const { command } = await deputy.call('heard', { text: 'get claude to double check then open a pr' });
  expect((await deputy.call('start', command)).job).toMatchObject({ id, doing: 'review' });
  const checked = await deputy.ended(id);

  expect(checked).toMatchObject({ status: 'success', checks: { status: 'passed', commit: checked.work.head } });
  expect(git(deputy.project, 'show', `${checked.branch}:add.js`)).toContain('+a + +b');
  const card = statusCard(checked, 'en');
  expect(JSON.stringify(card.blocks)).toMatch(
    /1 confirmed finding, 2 unverified.*changed the code.*I ran.*Confirmed, medium\] add.js:1/,
  );
  expect(card.buttons.map((button) => button.command)).toContainEqual({ verb: 'pr', job: id });

  deputy.scene('List the requirements', { text: '- It subtracts.' });
  deputy.scene('Cast your ballot', says({ votes: [{ claim: 1, yes: false, why: 'NO-SUBTRACTION' }] }));
  expect((await deputy.call('deliver', { prompt: 'It must subtract.', project: 'shop' })).job.id).toBe(id);
  expect(await deputy.ended(id)).toMatchObject({ method: 'develop', status: 'failed', checks: { status: 'passed' } });

  deputy.scene('NO-SUBTRACTION', { text: 'HEARD-THE-VERDICT' });
  await deputy.call('resume', { job: id });
  expect((await deputy.ended(id)).outcome.report).toBe('HEARD-THE-VERDICT');
});

test('a review of uncommitted changes sees them, leaves them alone, and stops at the budget', async () => {
  writeFiles(deputy.project, { 'draft.js': 'const draft = "NOT-YET-COMMITTED";\n' });
  deputy.scene('NOT-YET-COMMITTED', {
    tool: 'Read',
    input: { file_path: 'draft.js' },
    usage: { output_tokens: 200_000 },
  });
  deputy.configure({ ...SETTINGS, budget: { perJobUsd: 1 } });
  const job = await deputy.ended((await deputy.call('review', { project: 'shop' })).job.id);
  deputy.configure(SETTINGS);

  expect(job).toMatchObject({ status: 'stopped', filesChanged: [], outcome: { cap: { scope: 'job' } } });
  expect(job.costUsd).toBeGreaterThan(1);
  expect(git(deputy.project, 'status', '--porcelain')).toBe('?? draft.js');
  rmSync(join(deputy.project, 'draft.js'));
});

test('embrace pauses on a card, stops when told, and goes on from there once resumed', async () => {
  deputy.configure({ ...SETTINGS, jobs: { maxConcurrent: 1 } });
  await deputy.cli(['runner', 'stop']);
  deputy.scene('Research this as', { text: 'It is a sign error.' });
  deputy.scene('Propose requirements', { text: '- It adds.', delayMs: 600_000 });
  const { id } = (await deputy.call('embrace', { prompt: 'mend add', project: 'shop' })).job;
  const question = await deputy.eventually(async () => (await deputy.call('overview')).questions[0] ?? expect.fail());
  expect(question.text).toMatch(/^discover is done.*3 of 3 answered/s);

  // The pause holds not even the one place for a running job.
  const other = await deputy.ended((await deputy.call('review', { project: 'blog' })).job.id);
  expect(other.outcome.panel.facts[0]).toContain('nothing to look at');

  await deputy.cli(['runner', 'stop']);
  await deputy.call('answer', { id: question.id, text: '2' });
  expect((await deputy.ended(id)).status).toBe('stopped');
  expect(existsSync(join(deputy.paths.home, 'results', id, 'discover.md'))).toBe(true);
  await deputy.call('resume', { job: id });
  await deputy.eventually(async () => {
    const asked = (await deputy.events(id)).flatMap((event) => (event.type === 'seats.asked' ? event.step : []));
    expect(asked).toEqual(['discover/research', 'discover/synthesis-claude', 'define/draft']);
  });
  expect((await deputy.call('stop', { job: id })).status).toBe('stopped');
});

test('a seat that hangs runs out of time', async () => {
  deputy.configure({ seats: { agents: ['claude'], timeoutMinutes: 0.002 } });
  deputy.scene('Never answer this', { text: 'Late.', delayMs: 600_000 });
  const job = await deputy.ended((await deputy.call('debate', { question: 'Never answer this' })).job.id);
  expect(job).toMatchObject({
    status: 'failed',
    outcome: { problem: expect.stringMatching(/0 of 3.*ran out of time/s) },
  });
});

test('bad requests are refused with their cause, and make no job', async () => {
  deputy.configure({ ...SETTINGS, enabledWorkflows: ['debate', 'review', 'develop'] });
  symlinkSync(deputy.home, join(deputy.project, 'out'));
  const before = await deputy.call('jobs');
  for (const [name, input, cause] of [
    ['discover', { prompt: 'x' }, /"discover" is switched off.*enabledWorkflows/],
    ['start', { task: 'x', method: 'embrace', project: 'shop' }, /switched off/],
    ['debate', { question: ' ' }, /empty/],
    ['debate', { question: 'x'.repeat(1024 * 1024 + 1) }, /1024 KB/],
    ['debate', { question: 'x', rounds: 11 }, /rounds/],
    ['debate', { question: 'x', gate: 'disabled' }, /gate/],
    ['start', { task: 'x', method: 'develop', options: { sandbox: 'off' } }, /sandbox.*quality_threshold/],
    ['review', { target: 'src/missing.js', project: 'shop' }, /no "src\/missing.js" in shop/],
    ['review', { target: '../blog', project: 'shop' }, /outside the project/],
    ['review', { target: 'out', project: 'shop' }, /outside the project/],
    ['review', { target: deputy.home }, /outside Deputy's projects/],
    ['review', { target: '#999' }, /no job/],
    ['review', { reviewer: 'nobody' }, /no agent "nobody"/],
    ['panel.editor', { selection: '好'.repeat(17_100) }, /50 KB/],
    ['panel.editor', { filename: `${deputy.project}/../shop/add.js` }, /"\.\."/],
    ['panel.editor', { workspace_root: deputy.home }, /outside/],
    ['panel.editor', { workspace_root: deputy.project, filename: 'out/new.js' }, /outside/],
  ]) {
    await expect(deputy.call(name, input), JSON.stringify(input).slice(0, 80)).rejects.toThrow(cause);
  }
  expect(await deputy.call('jobs')).toHaveLength(before.length);
});
