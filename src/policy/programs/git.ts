import type { Call, Models } from '../shell/call.ts';
import { isOpaque, NAME, UNKNOWN } from '../value.ts';
import { judgeGitConfig, judgeSetting } from './git-config.ts';
import { judgeFetch, judgeNetwork, judgePush } from './git-remotes.ts';
import { lists, Options } from './options.ts';

const READING = `status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base
  name-rev for-each-ref show-ref check-ignore check-attr diff-tree diff-index diff-files range-diff count-objects fsck
  whatchanged cherry help version var verify-commit verify-tag show-branch check-ref-format`;
const TEXT_FLAGS = '-m -F -S -G -e -n --message --grep --author --format --pretty --since --until --exclude';

export const GIT: Models = {
  'git-push git-send-pack git-clean git-reset git-filter-branch git-lfs': (call) =>
    call.run(['git', call.name.slice(4), ...call.args]),
  git: (outer) => {
    const global = new Options(outer.args, '-C -c --git-dir --work-tree --namespace --config-env', true);
    const [verb = 'help', ...args] = global.operands;
    const call = global.values('-C').reduce((from, folder) => from.at(folder), outer);
    const trees = [
      ...global.values('--work-tree --git-dir'),
      ...['GIT_DIR', 'GIT_WORK_TREE'].flatMap((name) => call.context.variables.get(name) ?? []),
    ];
    for (const setting of global.values('-c')) {
      const [key = '', ...value] = setting.split('=');
      judgeSetting(call, key, value.join('='), key === `alias.${verb}` ? args : []);
    }
    if (isOpaque(verb)) call.raise('shell.unknown');
    return judgeVerb(call, verb, args, ['.', ...trees]);
  },
};

function judgeVerb(call: Call, verb: string, args: string[], trees: string[]): string {
  const options = new Options(args, verb === 'clean' || verb === 'push' ? '-e -o' : TEXT_FLAGS);
  const [first = ''] = options.operands;
  if (args[0] === '--help') return UNKNOWN;
  const shows =
    lists('show diff blame cat-file add grep hash-object archive', verb) ||
    (verb === 'log' && options.has('-p --patch'));
  if (shows && !options.has('--stat --name-only')) {
    call.touch(
      'read',
      ...options.operands.slice(verb === 'grep' ? 1 : 0).map((operand) => operand.slice(operand.indexOf(':') + 1)),
    );
  }
  if (verb === 'config') return judgeGitConfig(call, args);
  if (lists(READING, verb) || onlyLists(verb, first, options)) {
    call.raise('file.read', `git ${verb}`);
    call.touch('write', ...options.values('--output'));
    if (options.has('--show-toplevel'))
      return call.cwd.startsWith(call.effects.place.workspace) ? call.effects.place.workspace : call.cwd;
    return lists('show cat-file log config', verb) && !options.has('--name-only') ? UNKNOWN : NAME;
  }
  call.raise('shell.run', `git ${verb}`);
  if (
    lists('push send-pack http-push', verb) ||
    (lists('subtree lfs svn p4', verb) && lists('push dcommit submit', first))
  )
    judgePush(call, verb, options);
  // An empty helper clears the list, and so keeps git from the user's own store.
  if (verb.startsWith('credential') && !call.args.includes('credential.helper=')) call.raise('secret.store');
  if (verb === 'review' || (lists('town cl', verb) && lists('sync ship propose upload', first)))
    call.raise('forge.use');
  if (lists('send-email daemon instaweb', verb)) call.raise('network.send');
  if (verb === 'remote' && first === 'prune') judgeFetch(call);
  else if (verb === 'remote' && first !== 'update') call.raise('git.remote');
  judgeNetwork(call, verb, options);
  for (const command of commandsOf(verb, args)) call.shell(command);
  const rewrites = rewritesHistory(verb, first, options);
  const discards = discardsWork(verb, first, args, options);
  if (rewrites) call.raise('git.history');
  if (discards) call.raise('git.discard');
  if (verb === 'worktree') judgeWorktree(call, new Options(args, '-b -B --reason').operands);
  if (verb === 'clone' || verb === 'init') {
    const { operands } = new Options(args, '-b -o -c --branch --depth --origin --filter --reference');
    call.touch('write', operands[verb === 'clone' ? 1 : 0] ?? NAME);
  } else if (!call.effects.place.sandbox || !isOpaque(call.cwd.charAt(0))) {
    // In a sandbox, a repository that is only known at run time can only be the job's own.
    call.touch(rewrites || discards || verb === 'rm' ? 'remove' : 'write', ...trees.map((tree) => `${tree}/${NAME}`));
  }
  return UNKNOWN;
}

function judgeWorktree(call: Call, [verb, path]: string[]): void {
  // Git removes only a worktree of this repository, and in a sandbox those are the job's own.
  if (path === undefined || (call.effects.place.sandbox && isOpaque(path))) return;
  call.touch(verb === 'remove' ? 'remove-tree' : 'write', path);
}

function onlyLists(verb: string, first: string, options: Options): boolean {
  if (verb === 'branch' || verb === 'tag')
    return !options.has('-d -D --delete') && (first === '' || options.has('-l --list --contains --merged'));
  if (verb === 'remote' || verb === 'reflog')
    return !lists('add remove rm rename set-url set-head prune update expire delete drop', first);
  return lists('stash worktree submodule notes', verb) && lists('list show status', first);
}

function commandsOf(verb: string, args: string[]): string[] {
  if (verb === 'bisect' && args[0] === 'run') return [args.slice(1).join(' ')];
  if (verb === 'submodule' && args.includes('foreach'))
    return [new Options(args.slice(args.indexOf('foreach') + 1), '', true).operands.join(' ')];
  const flags = `--upload-pack --receive-pack --tree-filter --index-filter --extcmd ${lists('rebase difftool', verb) ? '-x --exec' : ''}`;
  return new Options(args, flags).values(flags);
}

function rewritesHistory(verb: string, first: string, options: Options): boolean {
  if (verb === 'gc') return /^(?:now|all)$/.test(options.value('--prune') ?? '');
  if (verb === 'update-ref') return options.has('-d --stdin');
  if (verb === 'prune') return !options.has('-n --dry-run');
  return lists('filter-branch filter-repo reflog', verb) || (verb === 'lfs' && lists('prune migrate', first));
}

function discardsWork(verb: string, first: string, args: string[], options: Options): boolean {
  switch (verb) {
    case 'reset':
      return options.has('--hard --merge --keep');
    case 'clean':
      return !options.has('-n --dry-run');
    case 'checkout':
      return (
        args.includes('--') ||
        options.has('-f -B --force --ours --theirs') ||
        (!options.has('-b') && options.operands.some((path) => /\.(?:[a-z]\w*)?$|\/$/i.test(path)))
      );
    case 'restore':
      return !args.some((arg) => arg === '--staged' || arg === '-S') || options.has('-W --worktree');
    case 'stash':
      return lists('drop clear', first);
    case 'branch':
    case 'tag':
      return options.has('-d -D -M -f --delete --force');
    default:
      return (
        lists('switch rm worktree submodule read-tree checkout-index', verb) &&
        options.has('-f -C --force --discard-changes --reset')
      );
  }
}
