import { DESTROYS } from '../rules/rule.ts';
import type { Call } from '../shell/call.ts';
import { SECRET } from '../value.ts';
import { zoneOf } from '../zone.ts';
import { lists } from './options.ts';
import { judgeQuery } from './sql.ts';

const URL_START = /^(?:https?|ftps?|wss?|ssh|s3|gs|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?):\/\//i;
/** Flags after which a secret file is loaded or left out, not shown. */
const NOT_SHOWN = /^--?(?:env[-_]?file|dotenv\S*|exclude\S*|ignore\S*)$/i;
/** Flags whose value names tests or says something. */
const TEXT_FLAG = /^--?(?:k|t|m|g|p|run|grep|filter|match|message|name|title|prompt|test\w*)$/i;
const RELEASES =
  /^(?:[a-z]+[-:])*(?:(?:un|re)?deploy|(?:un)?publish|uninstall|rollback|shutdown|(?:db|database|data|factory)[-:]?reset|reset[-:]?(?:db|database|data|all))(?:[-:][\w:-]+)?$/i;
const HARMLESS_TASK =
  /^(?:test|spec|lint|check|build|e2e|clean|docs?)\b|[-:_](?:test|check|dry-?run|local|unused|dist|build|cache|te?mp|imports?)s?$/i;
/** Milder verbs, which a project's own scripts use for ordinary things and an installed tool does not. */
const ADMINISTERS =
  /^(?:(?:[a-z]+[-:])*(?:reset|stop|disable|deactivate|kill|trash|clear|suspend|cancel|evict|drain|rotate|restart|reboot|detach|expire|failover|archive|abort|discard|strip|evacuate|unregister)(?:[-:][\w-]+)?|push|apply|down|clean|promote|restore|--(?:prod|production|doit|auto-approve|yes-i\S+|no-preserve\S+))$/i;
/** Programs whose names are no everyday words, so that one among the arguments is about to be run. */
const RUNNABLE = `rm shred dd chmod chown sudo sh bash zsh git gh curl wget ssh docker podman kubectl helm terraform tofu pulumi aws
  gcloud az psql mysql mongosh redis-cli dropdb systemctl pkill killall deputy xargs rsync cat find`;
const MACHINE_FOLDER = /^\/(?:$|(?:etc|var|srv|boot|mnt|media|data|home|Users|Volumes|root)(?:\/|$))/;

/** What can be told about any program: the secrets and hosts that its arguments name. */
export function judgeArguments(call: Call, args = call.args): void {
  call.raise('shell.run', call.name);
  args.forEach((arg, index) => {
    if (arg.length > 1024 || /\s/.test(arg)) return;
    const equals = URL_START.test(arg) ? -1 : arg.indexOf('=');
    const [flag, value] = equals > 0 ? [arg.slice(0, equals), arg.slice(equals + 1)] : [args[index - 1] ?? '', arg];
    if (URL_START.test(value)) {
      if (call.effects.reach(value, 'network.fetch') && value.includes(SECRET)) call.raise('secret.print');
    } else if (/[./~]/.test(value) && !value.startsWith('-') && !NOT_SHOWN.test(flag)) {
      call.touch('read', value.replace(/^(?:@|fileb?:\/\/)/, ''));
    }
  });
}

/** A program with no model is ordinary, unless its arguments say otherwise. */
export function judgeUnknown(call: Call, args = call.args): void {
  const spoken = args.filter((_, index) => !TEXT_FLAG.test(args[index - 1] ?? ''));
  judgeArguments(call, args);
  judgeTasks(call, [call.name.replace(/\.\w+$/, ''), ...spoken]);
  for (const text of [...spoken, call.stdin ?? '']) judgeQuery(call, text.slice(0, 4096));
  judgeInner(call, spoken);
  if (/[/.]/.test(call.path)) return;
  const { place } = call.effects;
  if (/(?:delete|destroy|flush|purge|wipe|nuke|erase)$/.test(call.name)) call.raise('shell.destructive');
  for (const arg of spoken) {
    if (arg.length < 64 && ADMINISTERS.test(arg)) call.raise('shell.destructive', `${call.name} ${arg}`);
    if (!/^[/~]/.test(arg)) continue;
    const path = call.resolve(arg);
    // A home folder's deeper paths are mostly other projects, which tools read.
    const inProject = /^\/(?:home|Users)\/[^/]+\/(?!Documents|Pictures|Photos|Desktop)./.test(path);
    if (MACHINE_FOLDER.test(path) && !inProject && /outside|startup/.test(zoneOf(path, place)))
      call.raise('shell.machine-path', arg);
  }
}

/** Judges the names of subcommands, scripts or make targets. */
export function judgeTasks(call: Call, names: string[]): void {
  for (const name of names) {
    if (name.length > 64 || /[\s/.]/.test(name) || HARMLESS_TASK.test(name)) continue;
    const task = name.replace(/([a-z])([A-Z])/g, '$1-$2').replaceAll('_', '-');
    if (DESTROYS.test(task) || RELEASES.test(task)) call.raise('shell.destructive', `${call.name} ${name}`);
  }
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
