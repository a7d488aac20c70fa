import { DESTROYS } from '../rules/rule.ts';
import type { Call } from '../shell/call.ts';
import { zoneOf } from '../zone.ts';
import { judgeArguments, judgeProjectTasks, judgeTasks, raisesStakes, taskOf } from './arguments.ts';
import { lists } from './options.ts';
import { judgeStatement } from './sql.ts';

/** Flags whose value names tests or says something. */
const TEXT_FLAG =
  /^--?(?:k|t|m|g|p|run|grep|filter|match|message|name|title|summary|text|note|comment|label|reason|description|prompt|test\w*)$/i;
/** Scripts that try something out, whatever words the thing has in it. */
const TRIAL =
  /(?:^|[-_.]|run)(?:tests?|specs?|bench\w*|repro\w*|debug|fix|patch|verify|demo|example|issue\d*|bug)(?:[-_.]|$)/;
const BUILT = /^(?:\.\/)?(?:target|build|dist|out|zig-out)\//;
/** Milder verbs, which a project's own scripts use for ordinary things and an installed tool does not. */
const ADMINISTERS =
  /^(?:-{0,2}(?:[a-z]+[-:])*(?:kill|trash|suspend|evict|drain|reboot|poweroff|failover|evacuate|unregister|refund|payout)(?:[-:][\w-]+)?|(?:[a-z]+[-:])*(?:reset|stop|disable|deactivate|clear|cancel|rotate|restart|detach|expire|archive|abort|discard|unlock|invalidate|overwrite|upload|submit|transfer|grant|ban|unban|mute|silence|scale|pause|rekey|unseal|cordon)(?:[-:][\w-]+)?|push|apply|gc|down|off|promote|restore|--(?:prod|production|live|doit|auto-approve|yes-i\S+|no-preserve\S+))$/i;
const PROCESS_VERBS = 'stop restart kill down';
/** Sending is ordinary between programs on this machine, so it counts with a recipient or an amount. */
const SENDS = /^(?:[a-z]+[-:])*send(?:[-:][\w-]+)?$/i;
const RECIPIENT = /^(?:--(?:to|all|channel|amount|list|topic)\b|[^\s@]+@\S+$|#\w|\+\d|0x[\da-f]{8})/i;
/** After one of these, the words are names: `show remove-old-flags` removes nothing. */
const TAKES_NAMES =
  'show view get list ls status log logs capture describe inspect search find query open diff new checkout switch explain help';
/** Programs that are named as the handle of a running system, for which any change is one to that system. */
const CONSOLE = /(?:ctl|adm|admin|[-_]control|[-_]client|[-_]manager?|mgr)$/;
const CHANGES =
  /^-{0,2}(?:add|create|set|unset|put|update|edit|modify|replace|rename|move|import|enable|start|reload|upgrade|install|format|clean\w*|close|leave|exec|del\w+)(?:[-:][\w-]+)?$/i;
const NAMED_DESTROYER =
  /(?:delete|destroy|flush|purge|wipe|nuke|erase|killer)$|^trash-(?:empty|rm)$|^(?:format|clear|stop|restart|disable|reset)-(?:volume|disk|computer|service|process|content|eventlog|net\w+)$/;
const HOST_FLAG = /^(?:-[hH]|--(?:host(?:name)?|server|endpoint|broker|bootstrap-server|addr(?:ess)?))$/;
/** Programs whose names are no everyday words, so that one among the arguments is about to be run. */
const RUNNABLE = `rm shred dd chmod chown sudo sh bash zsh git gh curl wget ssh docker podman kubectl helm terraform tofu pulumi aws
  gcloud az psql mysql mongosh redis-cli dropdb systemctl pkill killall deputy xargs rsync cat find`;
const MACHINE_FOLDER = /^\/(?:$|(?:etc|var|run|srv|boot|mnt|media|data|home|Users|Volumes|Applications|root)(?:\/|$))/;

/** A program with no model is ordinary, unless its arguments say otherwise. */
export function judgeUnknown(call: Call, args = call.args): void {
  const given = args.filter((_, index) => !TEXT_FLAG.test(args[index - 1] ?? ''));
  const spoken = lists(TAKES_NAMES, given[0]) ? given.filter((arg) => /^[-/~]|\W(?<![-_])/.test(arg)) : given;
  judgeArguments(call, args);
  judgeInner(call, given);
  // What the project has just built is being tried out, and SQL is its test input.
  if (!BUILT.test(call.path))
    for (const text of [...spoken, call.stdin ?? '']) judgeStatement(call, text.slice(0, 4096));
  if (TRIAL.test(call.name)) return;
  const name = call.name.replace(/\.\w+$/, '');
  if (!/^[/~]|^[^/.]+$/.test(call.path) || /\.\w+$/.test(call.name)) {
    if (!spoken.includes('--dry-run')) judgeProjectTasks(call, [name, ...spoken]);
  } else {
    judgeTasks(call, [name, ...spoken]);
    if (zoneOf(call.resolve(call.path), call.effects.place) !== 'scratch') judgeInstalled(call, spoken);
  }
}

/** A tool of the machine, as against one of the project's own. */
function judgeInstalled(call: Call, args: string[]): void {
  const isConsole = CONSOLE.test(call.name);
  const isContained = call.effects.place.sandbox !== undefined && !args.some(raisesStakes);
  const builds = lists('build test lint check compile generate', args[0]);
  if (NAMED_DESTROYER.test(call.name)) call.raise('shell.destructive');
  if (args.some((arg) => SENDS.test(taskOf(arg))) && (isConsole || args.some((arg) => RECIPIENT.test(arg))))
    call.raise('shell.destructive');
  args.forEach((arg, index) => {
    // A console takes its own commands as one argument, too.
    const task = taskOf(isConsole || /cli$/.test(call.name) ? (arg.split(' ', 1)[0] ?? '') : arg);
    // What is not a system's console stops only what it has started, and the sandbox holds it to that.
    if (isContained && !isConsole && lists(PROCESS_VERBS, task)) return;
    if (!builds && (ADMINISTERS.test(task) || DESTROYS.test(task) || (isConsole && CHANGES.test(task))))
      call.raise('shell.destructive', `${call.name} ${arg}`);
    if (HOST_FLAG.test(args[index - 1] ?? '') && /^[\w.-]+\.\w+(?::\d+)?$/.test(arg))
      call.effects.reach(arg, 'network.connect');
    if (!/^[/~]/.test(arg)) return;
    const path = call.resolve(arg);
    // A home folder's deeper paths are mostly other projects, which tools read.
    const inProject = /^\/(?:home|Users)\/[^/]+\/(?!Documents|Pictures|Photos|Desktop)./.test(path);
    // A sandbox has a home of its own, and only lends the machine's programs.
    if (isContained && (path === call.effects.place.home || path.startsWith('/Applications/'))) return;
    if (MACHINE_FOLDER.test(path) && !inProject && /outside|startup/.test(zoneOf(path, call.effects.place)))
      call.raise('shell.machine-path', arg);
  });
}

/** An unknown program may be a wrapper, which takes a command as the rest of its arguments or as one of them. */
function judgeInner(call: Call, args: string[]): void {
  const start = args.findIndex(
    (arg, index) =>
      lists(RUNNABLE, arg.replace(/^(?:\/usr)?\/s?bin\//, '')) || (args[index - 1] === '--' && call.knows(arg)),
  );
  if (start >= 0) call.run(args.slice(start));
  for (const arg of start < 0 ? args : []) {
    const [, command = '', program] = /^(?:!|shell )?(([\w-]+) .*)/s.exec(arg) ?? [];
    if (lists(RUNNABLE, program) && !lists('find cat', program)) call.shell(command);
  }
}
