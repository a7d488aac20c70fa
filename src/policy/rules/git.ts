import { DESTROYS, noneOf, type Rule } from './rule.ts';

export const GIT_RULES = {
  'git.discard': {
    tier: 'L2',
    hostTier: 'L3',
    reason: 'It discards work in the repository',
    destructive: true,
    match: ['git reset --hard', 'git clean -fd', 'git restore .', 'git stash clear'],
    noMatch: ['git clean -n', 'git restore --staged a.ts', 'git checkout -b topic'],
  },
  'git.history': {
    tier: 'L3',
    reason: 'It rewrites history wholesale, or removes the means to recover it',
    destructive: true,
    commands: { 'git-filter-repo bfg': /^/ },
    match: ['git reflog expire --expire=now --all', 'git gc --prune=now', 'git filter-branch --tree-filter true'],
    noMatch: ['git reflog', 'git gc'],
  },
  'git.push': {
    tier: 'L4',
    hostTier: 'L3',
    reason: 'It pushes, which is for a person to decide',
    forbidden: 'job',
    match: ['git push', 'git -c alias.up=push up', 'git subtree push -P docs origin pages'],
    noMatch: ['git stash push', 'git log --grep push'],
  },
  'git.force-push': {
    tier: 'L4',
    reason: 'It overwrites or deletes a remote’s history',
    forbidden: 'job',
    match: ['git push -f', 'git push origin +main', 'git push origin --delete v1'],
    noMatch: ['git push -u origin topic'],
  },
  'git.remote': {
    tier: 'L2',
    hostTier: 'L3',
    reason: 'It changes where the repository fetches from or pushes to',
    match: ['git remote set-url origin https://example.com/a.git', 'git remote remove origin'],
    noMatch: ['git remote -v'],
  },
  'forge.use': {
    tier: 'L3',
    reason: 'It acts on a code host with your account',
    leavesSandbox: true,
    commands: {
      'gh glab hub tea gitlab jira': noneOf('completion'),
      svn: /^(?:commit|ci|import|delete|rm)\b/,
      hg: /^(?:push|strip|purge)/,
    },
    match: ['gh pr create --fill', 'glab mr merge 3'],
    noMatch: ['gh pr --help'],
  },
  'forge.delete': {
    tier: 'L4',
    reason: 'It deletes or exposes something on a code host',
    leavesSandbox: true,
    commands: {
      'gh glab hub tea gitlab jira': DESTROYS,
      gh: /^repo (?:archive|edit .*--visibility)|mutation\S*delete/i,
    },
    match: ['gh release delete v1', 'gh api --method=DELETE repos/a/b'],
    noMatch: ['gh pr create --title "delete old flags"'],
  },
} satisfies Record<string, Rule>;
