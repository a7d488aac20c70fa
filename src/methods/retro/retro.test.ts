import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test, vi } from 'vitest';
import { git, scratchDir, writeFiles } from '../../../e2e/rig/repository.ts';
import { periodsOf } from './period.ts';
import { retroOf } from './retro.ts';

// Clocks there went forward on 8 March 2026, inside the window.
vi.stubEnv('TZ', 'America/New_York');
const NOW = new Date('2026-03-11T12:00');
const lines = (count) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join('');

let folder;
function dated(when, author, ...args) {
  const date = new Date(`2026-${when}`).toISOString();
  const [name, email] = [author, `${author}@example.com`];
  const env = { PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  execFileSync('git', ['-c', `user.name=${name}`, '-c', `user.email=${email}`, ...args], { cwd: folder, env });
}
function commit(when, author, message, files = {}) {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  dated(when, author, 'commit', '-q', '--allow-empty', '--allow-empty-message', '-m', message);
}

beforeAll(() => {
  folder = scratchDir();
  git(folder, 'init', '-q', '-b', 'master');
  git(folder, 'config', 'user.email', 'Owner@example.com');
  commit('03-04T23:59', 'owner', 'Start', { '.mailmap': 'other <other@example.com> <old@example.com>\n' });
  commit('03-05T00:00', 'owner', 'feat: cart', { 'src/购物 车.js': lines(30), 'logo.png': '\0\0' });
  commit('03-05T00:45', 'owner', 'test: cart (#7)\n\nCo-authored-by: Claude <noreply@anthropic.com>', {
    'src/cart.test.js': lines(10),
  });
  commit('03-05T01:31', 'owner', '');
  git(folder, 'checkout', '-qb', 'side');
  commit('03-09T10:00', 'old', 'Fix the total', { 'lib/total.js': lines(120) });
  git(folder, 'mv', 'src/购物 车.js', 'src/cart.js');
  commit('03-10T10:00', 'other', '3\t4\tlooks like a file');
  git(folder, 'checkout', '-q', 'master');
  dated('03-10T11:00', 'owner', 'merge', '-q', '--no-ff', '-m', 'Merge pull request #8 from other/side', 'side');
  git(folder, 'tag', 'v1.1');
  git(folder, 'checkout', '-qb', 'unmerged');
  commit('03-11T09:00', 'owner', 'Not landed', { 'draft.js': lines(5) });
});

test('counts the main branch from local midnight, with no line twice for a merge or a rename', async () => {
  const retro = await retroOf(folder, '7d', undefined, NOW);
  expect(retro).toMatchObject({
    branches: ['master'],
    from: '2026-03-05',
    to: '2026-03-11',
    totals: { commits: 5, contributors: 2, pullRequests: 2, added: 160, removed: 0, testLines: 10, testPercent: 6 },
    earlier: { commits: 1, added: 1 },
    authors: [
      { name: 'owner', isYou: true, commits: 3, sessions: 2, sessionMinutes: 45, aiAssisted: 1 },
      { name: 'other', isYou: false, commits: 2, activeDays: 2 },
    ],
    streakDays: { team: 2, you: 0 },
    focus: { folder: 'src/', percent: 60 },
    lateCommits: 3,
    sessions: { deep: 0, medium: 1, micro: 3 },
    pullRequestSizes: { small: 1, medium: 1, large: 0, huge: 0 },
    tags: ['v1.1'],
    weeks: [],
  });
  expect(retro.biggest[0]).toMatchObject({ subject: 'Fix the total', lines: 120 });
  expect(retro.hotspots.map(({ name }) => name)).toContain('src/购物 车.js');
  expect(Object.fromEntries(retro.kinds.map(({ name, count }) => [name, count]))).toEqual({
    feat: 1,
    fix: 1,
    test: 1,
    other: 2,
  });
});

test('takes another branch, and gives a longer window week by week', async () => {
  const { weeks, streakDays } = await retroOf(folder, '2 weeks', 'unmerged', NOW);
  expect(weeks.map(({ from, totals }) => [from, totals.commits])).toEqual([
    ['2026-03-05', 6],
    ['2026-02-26', 1],
  ]);
  expect(streakDays).toEqual({ team: 3, you: 1 });
});

test('a quiet period is all zeros', async () => {
  expect(await retroOf(folder, '24h', undefined, NOW)).toMatchObject({
    totals: { commits: 0, testPercent: 0 },
    focus: null,
  });
});

test.each(['0d', '7', '-1d', '400d', '1.5d', 'week', ''])('the window %j is refused', (window) => {
  expect(() => periodsOf(window, NOW)).toThrow('Write it as 24h, 7d or 2w');
});

test.each(['nope', '--all', 'master..side', '^master'])('the branch %j is refused', async (branch) => {
  await expect(retroOf(folder, '7d', branch, NOW)).rejects.toThrow('has no branch');
});

test('says when there is no history to read', async () => {
  const empty = scratchDir();
  await expect(retroOf(empty, '7d')).rejects.toThrow('is not a git repository');
  git(empty, 'init', '-q');
  await expect(retroOf(empty, '7d')).rejects.toThrow('no commit yet');
});
