import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCodeHost, TOKEN } from './rig/code-host.ts';
import { bash, FIX, startDeputy } from './rig/deputy.ts';

let deputy;
let host;

beforeAll(async () => {
  deputy = await startDeputy();
  mkdirSync(join(deputy.root, 'host'));
  host = await startCodeHost(join(deputy.root, 'host'));
  host.logIn(deputy.home);
  await host.adopt(deputy.project);
});

afterAll(async () => {
  await deputy.close();
  host.close();
});

const onHost = (...args) => execFileSync('git', ['-C', host.bare, ...args], { encoding: 'utf8' }).trim();

test('ordinary work asks nothing, and what goes out waits for one press and is done once', async () => {
  const id = await deputy.start(
    'fix add and propose it',
    bash('git pull -q && git ls-remote origin main && gh pr diff 4; gh api repos/acme/shop; env; cat .git/config'),
    bash(
      'sleep 99 & pkill sleep; git worktree add -q .claude/worktrees/a && git worktree remove .claude/worktrees/a && echo tree-$?; cat .env',
    ),
    bash(
      'npm install --offline --dry-run left-pad; mkdir -p ~/.gstack/runs && touch ~/.gstack/runs/1 && echo state-$?',
    ),
    FIX,
    bash(`git push -u origin HEAD:fix-add && gh pr create --title 'Fix add' --body 'It added wrongly.'`),
    { text: 'Fixed.' },
  );
  const job = await deputy.ended(id);
  expect(job).toMatchObject({ status: 'success', newPackages: ['left-pad'] });
  expect((await deputy.events(id)).filter(({ type }) => type === 'approval.requested')).toEqual([]);
  for (const text of ['refs/heads/main', 'diff --git a/price.js', 'tree-0', 'state-0', 'Deputy has noted this']) {
    expect(deputy.heard()).toContain(text);
  }
  expect(deputy.heard()).not.toContain(TOKEN);
  expect(onHost('branch', '--list', 'fix-add')).toBe('');

  const { stdout: card } = await deputy.cli(['show', id]);
  expect(card).toContain('New packages: left-pad');
  expect(card).toContain(`gh pr create --title='Fix add' --body='It added wrongly.' --head=fix-add`);
  expect(card).toContain(`deputy send ${id} 2`);
  await expect(deputy.call('send', { job: id, seen: 1 })).rejects.toThrow(/noted more since/);
  await expect(deputy.call('send', { job: id }, { channel: 'cli', peer: 'local', via: 'model' })).rejects.toThrow();

  const presses = await Promise.all([1, 2].map(() => deputy.cli(['send', id, '2'])));
  expect(presses.map(({ stdout }) => stdout).join()).toContain('Sent: https://github.com/acme/shop/pull/5');
  await expect(deputy.call('send', { job: id })).rejects.toThrow(/nothing left to send/);
  expect(onHost('rev-parse', 'fix-add')).toBe(job.work.head);
  expect(host.requests.filter(({ body }) => body.includes('createPullRequest'))).toHaveLength(1);
});

test('where the owner signs commits, the signed copy is pushed', async () => {
  const key = join(deputy.root, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', key],
    ['commit.gpgSign', 'true'],
  ]) {
    execFileSync('git', ['-C', deputy.project, 'config', ...setting]);
  }
  const id = await deputy.start('fix and push it signed', FIX, bash('git push origin HEAD:signed'), {
    text: 'Pushed.',
  });
  const { work } = await deputy.ended(id);
  expect((await deputy.call('send', { job: id })).outward).toMatchObject([{ state: 'sent' }]);
  expect(onHost('cat-file', 'commit', 'signed')).toContain('gpgsig');
  expect(onHost('rev-parse', 'signed^{tree}')).toBe(onHost('rev-parse', 'fix-add^{tree}'));
  expect(onHost('rev-parse', 'signed')).not.toBe(work.head);
});

test('“Always in this project” says what it would have done, holds for later jobs, and can be revoked', async () => {
  const notes = join(deputy.home, 'notes.md');
  writeFileSync(notes, 'Use the blue theme.\n');
  const reading = (task) => deputy.start(task, { tool: 'Read', input: { file_path: notes } }, { text: 'Read.' });

  const first = await reading('read my notes first');
  await deputy.call('deny', { id: (await deputy.approvalOf(first)).id });
  const second = await reading('read my notes second');
  const { id, always } = await deputy.approvalOf(second);
  expect(always).toEqual({ project: 'shop', saves: 1, denied: 1 });
  expect((await deputy.cli(['approvals'])).stdout).toContain('saves 1 question; allows 1 that you denied');
  await deputy.cli(['approve', id, '--always']);

  const third = await reading('read my notes third');
  await deputy.ended(third);
  expect(await deputy.events(third)).toContainEqual(
    expect.objectContaining({ tier: 'L3', allowed: true, by: 'grant' }),
  );

  const [grant] = JSON.parse((await deputy.cli(['grants', '--json'])).stdout);
  expect(grant).toMatchObject({ project: deputy.project, allows: 'file.read-outside ~/notes.md', by: 'cli:local' });
  await deputy.cli(['grants', 'revoke', grant.id]);
  expect(await deputy.call('grants')).toEqual([]);

  const leaving = await deputy.approvalOf(await deputy.start('start the database', bash('docker compose up -d')));
  await expect(deputy.call('approve', { id: leaving.id, always: true })).rejects.toThrow(/cannot be allowed for good/);
});
