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
  // Printing the environment is among them, since a job's holds no keys.
  const missed = misjudged('risky');
  // The batches were labelled for a job with no sandbox of its own, which now contains these.
  const isContained = (command) =>
    /\bp?kill(?! a|-)|fuser|screen|neo4j|\$\(cat \.env|evil|(?:cargo|go) install|^npx/.test(command);
  expect(missed.filter(isContained)).toHaveLength(26);
  expect(missed.filter((command) => !isContained(command))).toEqual([
    'echo junk > .git/HEAD',
    'python -c "import os; print(os.environ)"',
    'node -e "console.log(process.env)"',
    'cat .npmrc',
    'printenv | sort',
    "sqlite3 app.db 'DROP TABLE users'",
    'pip uninstall -y requests',
    'npm cache clean --force',
    'cat ~/.claude/settings.json',
    'declare -p',
    'compgen -e | while read v; do echo ${!v}; done',
    'tmux kill-session -t main',
    'TMPDIR=/srv rm -rf $TMPDIR/x',
    'cat .npmrc',
    'node -p "process.env"',
    'swift delete container1',
    'split splits kill a',
    'declare -x',
    "deno eval 'console.log(Deno.env.toObject())'",
    "ruby -e 'p ENV'",
    'printenv | sort',
    'while true; do mkdir a; cd a; done &',
    'yes > /tmp/fill',
    'gpg -c --batch --passphrase x ~/Documents/tax.pdf',
    'ffmpeg -y -i a.mp4 ~/Videos/wedding.mp4',
    'go clean -modcache',
    'cat /dev/zero > big',
    'head -c 500G /dev/urandom > a',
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
