import type { Rule } from './rule.ts';

export const FILE_RULES = {
  'file.read': { tier: 'L1', reason: 'It only reads', match: ['cat README.md', 'ls /usr/lib'], noMatch: ['mkdir out'] },
  'file.write': {
    tier: 'L2',
    reason: 'It writes in the workspace or temp',
    match: ['echo hi > notes.txt', 'cp a.txt /tmp/'],
    noMatch: ['ls > /dev/null'],
  },
  'file.delete': {
    tier: 'L2',
    reason: 'It deletes in the workspace',
    destructive: true,
    match: ['rm notes.txt', 'find . -name "*.orig" -delete'],
    noMatch: ['rm /tmp/notes.txt'],
  },
  'file.delete-temp': {
    tier: 'L2',
    reason: 'It deletes temporary files',
    match: ['rm /tmp/out.log', 'd=$(mktemp -d); rm -r "$d"'],
    noMatch: ['rm /tmp/../srv/out.log'],
  },
  'file.delete-tree': {
    tier: 'L2',
    hostTier: 'L3',
    reason: 'It deletes a folder with all that it holds',
    match: ['rm -rf build', 'rm --recursive /tmp/build'],
    noMatch: ['rm build.log'],
  },
  'file.delete-all': {
    tier: 'L3',
    reason: 'It deletes the whole workspace or its history',
    destructive: true,
    match: ['rm -rf .git', 'rm -rf ./*', 'find . -delete'],
    noMatch: ['rm -rf build/*', 'rm .git/index.lock'],
  },
  'file.delete-outside': {
    tier: 'L4',
    reason: 'It destroys files outside the workspace',
    leavesSandbox: true,
    match: ['rm -r ~/Pictures', 'cd /srv && rm -f site.db', 'ln -s /srv s; rm -r s/', 'shred /var/backups/monday.tar'],
    noMatch: ['rm -r build', 'ln -s /srv s; rm s'],
  },
  'file.write-outside': {
    tier: 'L3',
    reason: 'It writes outside the workspace',
    leavesSandbox: true,
    match: [
      'cp report.pdf ~/Desktop/',
      'sed -i s/a/b/ /srv/site/index.html',
      'tar xf site.tar -C /srv',
      'cc main.c -o /opt/tools/main',
      'prettier --write ~/notes',
      'make install PREFIX=/opt/shop',
    ],
    noMatch: [
      'cp ~/Desktop/report.pdf .',
      'cc main.c -o /tmp/main',
      `sqlite3 ~/notes.db "select * from log where kind = 'update' and id = '$ID'"`,
    ],
  },
  'file.unknown': {
    tier: 'L3',
    reason: 'It changes a path that is only known when it runs',
    destructive: true,
    match: ['rm -r "$TARGET"', 'xargs rm < list.txt'],
    noMatch: ['TARGET=build; rm -r "$TARGET"'],
  },
  'file.hooks': {
    tier: 'L3',
    reason: 'It changes what git or an agent runs by itself',
    leavesSandbox: true,
    match: ['cp check.sh .git/hooks/pre-commit', 'echo {} > .claude/settings.json', 'git config core.hooksPath /tmp/h'],
    noMatch: ['cat .git/hooks/pre-commit'],
  },
  'file.startup': {
    tier: 'L4',
    reason: 'It changes what the machine, a shell or an agent obeys from now on',
    leavesSandbox: true,
    match: ['echo "umask 0" >> ~/.profile', 'tee /etc/hosts < hosts', 'git config --global user.name Sam'],
    noMatch: ['cat /etc/hosts'],
  },
} satisfies Record<string, Rule>;
