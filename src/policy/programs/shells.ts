import type { Call, Models } from '../shell/call.ts';
import { blur, FILE_SECRET, isOpaque, PRINTED, UNKNOWN } from '../value.ts';
import { Options } from './options.ts';
import { judgeUnknown } from './unknown.ts';

const SHEBANG = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/;

export const SHELLS: Models = {
  'sh bash zsh dash ksh ash mksh fish csh tcsh rbash': (call) => {
    const args = call.args.map((arg) => (/^\+[a-zA-Z]+$/.test(arg) ? `-${arg.slice(1).replace('n', '')}` : arg));
    const options = new Options(args, '-o -O --rcfile --init-file --command', true);
    const [first, ...rest] = options.operands;
    const command = options.value('--command');
    call.raise('shell.run', call.name);
    if (command !== undefined) return call.shell(command);
    if (options.has('-c')) return call.shell(first ?? UNKNOWN, rest.slice(1));
    if (options.has('-n --version --help')) return '';
    if (first !== undefined && !options.has('-s')) return runScript(call, first, rest);
    return call.stdin === undefined ? '' : call.shell(call.stdin, options.operands);
  },
  eval: (call) => evaluate(call, call.args.join(' ')),
  'source .': (call) => {
    const [path = '', ...args] = call.args;
    const text = call.contentOf(path);
    if (text !== undefined) return evaluate(call, text);
    return call.effects.place.sandbox && call.load([path]) ? '' : runScript(call, path, args);
  },
  trap: (call) => {
    const [action = '', signal] = new Options(call.args).operands;
    if (signal !== undefined && action !== '-') call.shell(action);
    return '';
  },
  alias: (call) => {
    for (const arg of call.args) {
      const [, name, body] = /^([\w.-]+)=(.*)$/s.exec(arg) ?? [];
      // `command` keeps `alias ls='ls -l'` from calling itself.
      if (name) call.evaluate(`${name}() { ${body?.startsWith(name) ? 'command ' : ''}${body} "$@"\n}`);
    }
    return '';
  },
  'pwsh powershell cmd wsl rd del erase robocopy invoke-expression': (call) => {
    call.raise('shell.unknown');
  },
};

function evaluate(call: Call, text: string): string {
  const setsVariables = call.effects.place.sandbox && (text === PRINTED || text === FILE_SECRET);
  return setsVariables ? '' : call.evaluate(text);
}

/** Runs a file that this same action wrote, by its first line. */
export function runFile(call: Call, path: string, args: string[]): string {
  const text = call.contentOf(path) ?? UNKNOWN;
  // A copy or a build of something is a program like any other.
  if (text === UNKNOWN) return runScript(call, path, args);
  return call.run([SHEBANG.exec(text)?.[1] ?? 'sh', path, ...args]);
}

function runScript(call: Call, path: string, args: string[]): string {
  const text = call.contentOf(path);
  if (text !== undefined && (text !== UNKNOWN || path.startsWith('/dev/') || path === '-'))
    return call.shell(text, args);
  if (isOpaque(path.slice(-1))) call.raise('shell.unknown');
  call.touch('read', path);
  judgeUnknown(call.as([path, ...args]));
  return blur(call.stdin);
}
