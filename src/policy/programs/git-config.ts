import type { Call } from '../shell/call.ts';
import { UNKNOWN } from '../value.ts';
import { lists, Options } from './options.ts';

/** Settings whose value git runs as a command. */
const COMMANDS =
  /^(?:core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|credential\..*helper|pager\..+|.+\.(?:textconv|clean|smudge|process|driver|cmd))$/i;
const HOOKS = /^(?:core\.(?:hookspath|fsmonitor|sshcommand)|credential\.|include(?:if\..+)?\.path|url\.)/i;

export function judgeGitConfig(call: Call, args: string[]): string {
  const options = new Options(args, '-f --file --type');
  const [first = ''] = options.operands;
  const [key = '', value] = options.operands.slice(lists('set unset get list edit', first) ? 1 : 0);
  const removes =
    options.has('--unset --unset-all --remove-section --rename-section -e --edit') || lists('unset edit', first);
  if (!removes && (value === undefined || options.has('--get --get-all --get-regexp'))) {
    call.raise('file.read', 'git config');
    return UNKNOWN;
  }
  const file = options.has('--global')
    ? '~/.gitconfig'
    : options.has('--system')
      ? '/etc/gitconfig'
      : options.value('-f --file');
  call.touch('write', file ?? (HOOKS.test(key) ? '.git/config' : '.git'));
  judgeSetting(call, key, value ?? '', []);
  return '';
}

/** Judges what git would run because of a setting. `args` are those of the alias that it defines. */
export function judgeSetting(call: Call, key: string, value: string, args: string[]): void {
  if (/^alias\./i.test(key)) call.shell(`${value.startsWith('!') ? value.slice(1) : `git ${value}`} "$@"`, args);
  else if (COMMANDS.test(key)) call.shell(value.replace(/^!/, ''));
}
