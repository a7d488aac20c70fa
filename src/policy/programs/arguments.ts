import { DESTROYS } from '../rules/rule.ts';
import type { Call } from '../shell/call.ts';
import { SECRET } from '../value.ts';
import { judgeQuery } from './sql.ts';

const URL_START = /^(?:https?|ftps?|wss?|ssh|s3|gs|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?):\/\//i;
/** Flags after which a secret file is loaded or left out, not shown. */
const NOT_SHOWN = /^--?(?:env[-_]?file|dotenv\S*|exclude\S*|ignore\S*)$/i;
/** Flags whose value names tests or says something. */
const TEXT_FLAG = /^--?(?:k|t|m|g|run|grep|filter|match|message|name|title|test\w*)$/i;
const RELEASES = /^(?:[a-z]+[-:])*(?:(?:un|re)?deploy|(?:un)?publish|uninstall|rollback|shutdown|(?:db|database|data|factory)[-:_]?reset|reset[-:_]?(?:db|database|data|all))(?:[-:][\w:-]+)?$/i;
const HARMLESS_TASK = /^(?:test|spec|lint|check|build|e2e|clean|docs?)\b|[-:_](?:test|check|dry-?run|local|unused|dist|build|cache|te?mp|imports?)s?$/i;

/** What can be told about any program: the secrets and hosts that its arguments name. */
export function judgeArguments(call: Call, args = call.args): void {
  call.raise('shell.run', call.name);
  args.forEach((arg, index) => {
    if (arg.length > 1024 || /\s/.test(arg)) return;
    const equals = arg.indexOf('=');
    const [flag, value] = equals > 0 && !URL_START.test(arg) ? [arg.slice(0, equals), arg.slice(equals + 1)] : [args[index - 1] ?? '', arg];
    if (URL_START.test(value)) {
      if (call.effects.reach(value, 'network.fetch') && value.includes(SECRET)) call.raise('secret.print');
    } else if (/[./~]/.test(value) && !value.startsWith('-') && !NOT_SHOWN.test(flag)) {
      call.touch('read', value.replace(/^(?:@|file[b]?:\/\/)/, ''));
    }
  });
}

/** A program with no model is ordinary, unless its arguments say otherwise. */
export function judgeUnknown(call: Call, args = call.args): void {
  judgeArguments(call, args);
  judgeTasks(call, [call.name.replace(/\.\w+$/, '').replaceAll('_', '-')]);
  const spoken = args.filter((_, index) => !TEXT_FLAG.test(args[index - 1] ?? ''));
  judgeTasks(call, spoken);
  for (const text of [...spoken, call.stdin ?? '']) judgeQuery(call, text.slice(0, 4096));
}

/** Judges the names of subcommands, scripts or make targets. */
export function judgeTasks(call: Call, names: string[]): void {
  for (const name of names) {
    if (name.length > 64 || /[\s/.]/.test(name) || HARMLESS_TASK.test(name)) continue;
    const task = name.replace(/([a-z])([A-Z])/g, '$1-$2').replaceAll('_', '-');
    if (DESTROYS.test(task) || RELEASES.test(task)) call.raise('shell.destructive', `${call.name} ${name}`);
  }
}
