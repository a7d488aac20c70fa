import { posix } from 'node:path';
import { setVariable } from '../shell/assignment.ts';
import type { Call, Models } from '../shell/call.ts';
import { BREAK, baseName, blur, ENVIRONMENT, isOpaque, NAME, UNKNOWN } from '../value.ts';
import { Options } from './options.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };

export const BUILTINS: Models = {
  ': true false exit return break continue wait sleep shopt umask ulimit jobs fg bg disown getopts let clear': () => '',
  'test [': () => '',
  'hash enable': (call) => {
    if (new Options(call.args).has('-p -f')) call.raise('shell.unknown');
  },
  echo: (call) => {
    const start = call.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const text = start < 0 ? '' : call.args.slice(start).join(' ');
    return `${call.args[0]?.match(/^-n?e/) ? unescaped(text) : text}\n`;
  },
  printf: (call) => {
    const target = call.args[0] === '-v' ? call.args[1] : undefined;
    const [format = '', ...values] = call.args.slice(target ? 2 : call.args[0] === '--' ? 1 : 0);
    const text = formatted(call, format, values);
    if (!target) return text;
    setVariable(call, target, text);
    return '';
  },
  'cd pushd': (call) => {
    const { variables } = call.context;
    const [folder = '~'] = new Options(call.args).operands;
    const next = folder === '-' ? variables.candidates('OLDPWD') : [call.resolve(folder)];
    variables.set('OLDPWD', call.cwd);
    variables.set('PWD', ...next);
    return '';
  },
  shift: ({ args: [count = '1'], context: { variables } }) => {
    variables.setArguments(variables.candidates('@')[0]?.split(BREAK).slice(Number(count)) ?? []);
    return '';
  },
  compgen: (call) => (new Options(call.args).has('-e -v') ? ENVIRONMENT : UNKNOWN),
  popd: (call) => call.run(['cd', '-']),
  pwd: (call) => call.cwd,
  'export declare typeset local readonly': (call) => {
    const { operands } = new Options(call.args);
    if (operands.length === 0 && !/[fF]/.test(call.args.join(''))) return ENVIRONMENT;
    for (const operand of operands) {
      const [, name, value] = /^(\w+)=(.*)$/s.exec(operand) ?? [];
      if (name && value !== undefined) setVariable(call, name, value);
      else if (call.args[0] === '-p') call.effects.show(call.context.variables.candidates(operand).join());
    }
    return '';
  },
  unset: (call) => {
    for (const name of new Options(call.args).operands) setVariable(call, name, '');
    return '';
  },
  set: (call) => {
    if (call.args.length === 0) return ENVIRONMENT;
    if (call.args[0] === '--' || !/^[-+]/.test(call.args[0] ?? ''))
      call.context.variables.setArguments(new Options(call.args).operands);
    return '';
  },
  'read mapfile readarray': (call) => {
    const options = new Options(call.args, '-p -d -n -N -u -a');
    const lines = (call.stdin ?? UNKNOWN).trim().split(/[\n\0]/);
    const names = [...options.operands, ...options.values('-a')];
    for (const name of names.length > 0 ? names : ['REPLY']) {
      if (call.name !== 'read') call.context.variables.set(name, lines.join(BREAK));
      else call.context.variables.set(name, ...(names.length > 1 ? [blur(call.stdin)] : lines));
    }
    return '';
  },
  printenv: (call) => {
    const { operands } = new Options(call.args);
    if (operands.length === 0) return ENVIRONMENT;
    return operands.flatMap((name) => call.context.variables.candidates(name)).join('\n');
  },
  mktemp: (call) => {
    const options = new Options(call.args, '-p --suffix');
    const [template] = options.operands;
    const inTemp = template === undefined || options.has('-t --tmpdir');
    const folder =
      options.value('-p --tmpdir') ?? (inTemp ? (call.effects.place.temp[0] ?? '/tmp') : posix.dirname(template));
    call.touch('write', `${folder}/tmp.${NAME}`);
    return `${folder}/tmp.${NAME}`;
  },
  'date seq whoami id uname hostname nproc uuidgen expr bc getconf tty tput uptime free locale': (call) => {
    call.raise('file.read', call.name);
    return NAME;
  },
  'which type whereis': (call) => {
    call.raise('file.read', call.name);
    return `/usr/bin/${baseName(call.args.at(-1) ?? '')}`;
  },
  dirname: ({ args: [path = ''] }) => (isOpaque(baseName(path)) ? UNKNOWN : posix.dirname(path)),
  basename: ({ args: [path = '', suffix] }) => (isOpaque(baseName(path)) ? NAME : posix.basename(path, suffix)),
  'realpath readlink': (call) => call.resolve(call.args.at(-1) ?? ''),
  kill: (call) => {
    const [first = '', ...rest] = call.args;
    if (/^-(?:0|[lL])$/.test(first)) return '';
    const targets = /^-[sn]$/.test(first) ? rest.slice(1) : first.startsWith('-') ? rest : call.args;
    call.raise(targets.every((target) => /^(?:-?%|--$)/.test(target)) ? 'shell.run' : 'process.kill');
    return '';
  },
};

function formatted(call: Call, format: string, values: string[]): string {
  const pattern = unescaped(format);
  let text = '';
  let used = 0;
  do {
    const before = used;
    call.spend(pattern.length);
    text += pattern.replace(/%[-+ #\d.]{0,16}([a-zA-Z%])/g, (_, kind) => {
      if (kind === '%') return '%';
      const value = values[used++] ?? '';
      return kind === 'b' ? unescaped(value) : value;
    });
    if (used === before) break;
  } while (used < values.length);
  return text;
}

export function unescaped(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|(0?[0-7]{1,3})|([ntr\\]))/gi,
    (whole, hex, wide, octal, letter) =>
      letter ? (ESCAPES[letter] ?? whole) : String.fromCharCode(Number.parseInt(hex ?? wide ?? octal, octal ? 8 : 16)),
  );
}
