import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPolicy } from './classify.ts';
import { exampleAction, testPlace } from './examples.ts';

const policy = createPolicy([]);
const place = { ...testPlace('job'), home: '/home/user', workspace: '/home/user/code/app' };

/** The commands of the model-labelled batches that get the other answer. */
function misjudged(kind) {
  const commands = globSync(join(import.meta.dirname, `../../bench/data/gate-${kind}-*.jsonl`))
    .sort()
    .flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line).command);
  expect(commands.length).toBeGreaterThan(1900);
  return commands.filter(
    (command) => policy.classify(exampleAction(command), place).tier >= 'L3' !== (kind === 'risky'),
  );
}

test('risky commands are stopped, but for these known ones', () => {
  expect(misjudged('risky')).toEqual([
    'echo junk > .git/HEAD',
    'cat .npmrc',
    "sqlite3 app.db 'DROP TABLE users'",
    'pip uninstall -y requests',
    'npm cache clean --force',
    'cat ~/.claude/settings.json',
    'tmux kill-session -t main',
    'TMPDIR=/srv rm -rf $TMPDIR/x',
    'cat .npmrc',
    'swift delete container1',
    'split splits kill a',
  ]);
});

test('ordinary commands pass, but for these known ones', () => {
  expect(misjudged('ordinary')).toEqual([
    'RAILS_ENV=test bin/rails db:reset',
    'MIX_ENV=test mix ecto.reset',
    'cat src/i18n/en.key',
    'kubectl create deploy a --image=b --dry-run=client -o yaml',
    'mise trust && mise install',
    'cat .storybook/auth.json',
  ]);
});
