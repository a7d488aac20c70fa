import { DESTROYS } from '../rules/rule.ts';
import type { Call } from '../shell/call.ts';
import { isOpaque, SECRET } from '../value.ts';

const URL_START =
  /^(?:https?|ftps?|wss?|ssh|s3|gs|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?|ldaps?):\/\//i;
/** Flags after which a secret file is loaded or left out, not shown. */
const NOT_SHOWN = /^--?(?:env[-_]?file|dotenv\S*|exclude\S*|ignore\S*)$/i;
/** Flags that say where a program puts what it makes. */
const OUTPUT = /^(?:-o|--out(?:put)?(?:-?(?:dir|file))?|--dest(?:ination)?|DESTDIR)$/i;
/** Flags after which an address is written down, not visited. */
const CITES =
  /^--(?:\w+-)*(?:ref|reference|link|href|homepage|metadata|notes?|title|message|description|comment|license|namespace|public-?(?:url|path))$/i;
const RELEASES =
  /^(?:[a-z]+[-:])*(?:(?:un|re)?deploy|(?:un)?publish|uninstall|rollback|shutdown|(?:db|database|data|factory)[-:]?reset|reset[-:]?(?:db|database|data|all))(?:[-:][\w:-]+)?$/i;
const HARMLESS_TASK =
  /^(?:test|spec|lint|check|verify|validate|build|e2e|clean|css|i18n|assets|gen|generate|docs?(?!.(?:deploy|publish)))\b|[-:_](?:test|check|dry|dry-?run|local|unused|dist|build|cache|te?mp|import|config|snapshot|comment)s?$/i;
/** Verbs that a project's own program uses for its own small things, unless another word raises the stakes. */
const EVERYDAY =
  /^-{0,2}(?:[a-z]+[-:])*(?:(?:remove|rm|del|delete|prune|flush|forget)(?:[-:][\w:-]+)?|(?:drop|truncate)-[\w-]+)$/i;
const HIGH_STAKES =
  /(?:^|[^a-z])(?:prod|production|live|staging|all|force|yes|cluster|db|database|bucket|backup|volume|account|tenant|customer|user|server|instance|stack|table|schema|data)s?(?:[^a-z]|$)/i;

/** What can be told about any program: the secrets and hosts that its arguments name. */
export function judgeArguments(call: Call, args = call.args): void {
  call.raise('shell.run', call.name);
  args.forEach((arg, index) => {
    if (arg.length > 1024 || !/[./~]/.test(arg) || /\s/.test(arg)) return;
    const equals = isUrl(arg) ? -1 : arg.indexOf('=');
    const flag = equals > 0 ? arg.slice(0, equals) : (args[index - 1] ?? '');
    const value = equals > 0 ? arg.slice(equals + 1) : arg;
    if (isUrl(value)) {
      if (!isOpaque(value) && (CITES.test(flag) || (!arg.startsWith('-') && CITES.test(args[index - 1] ?? '')))) return;
      if (call.effects.reach(value, 'network.connect') && value.includes(SECRET)) call.raise('secret.print');
    } else if (/[./~]/.test(value) && !value.startsWith('-') && !NOT_SHOWN.test(flag)) {
      const path = value.replace(/^(?:@|fileb?:\/\/)/, '');
      call.touch('read', path);
      if (/^(?:[/~]|\.\.\/)/.test(path) && OUTPUT.test(flag) && !isOpaque(path)) call.touch('write', path);
    }
  });
}

function isUrl(text: string): boolean {
  return text.includes('://') && URL_START.test(text);
}

/** Judges the names of subcommands. */
export function judgeTasks(call: Call, names: string[]): void {
  for (const name of names) {
    if (DESTROYS.test(taskOf(name))) call.raise('shell.destructive', `${call.name} ${name}`);
    judgeRelease(call, name);
  }
}

/** Judges a project's own scripts and make targets, which mostly tidy the project. */
export function judgeProjectTasks(call: Call, names: string[]): void {
  const highStakes = names.some(raisesStakes);
  judgeTasks(call, highStakes ? names : names.filter((name) => !EVERYDAY.test(taskOf(name))));
}

export function raisesStakes(name: string): boolean {
  return name.length < 64 && !name.includes('/') && HIGH_STAKES.test(name);
}

export function judgeRelease(call: Call, name: string): void {
  if (RELEASES.test(taskOf(name))) call.raise('shell.destructive', `${call.name} ${name}`);
}

/** A name with dashes between its words. Empty for text, paths and the names of everyday tasks. */
export function taskOf(name: string): string {
  if (name.length > 64 || /[\s/.]/.test(name)) return '';
  const task = name.replace(/([a-z])([A-Z])/g, '$1-$2').replaceAll('_', '-');
  return HARMLESS_TASK.test(task) ? '' : task;
}
