import { setVariable } from '../shell/assignment.ts';
import type { Call, Model, Models } from '../shell/call.ts';
import { ENVIRONMENT, FILE_SECRET, UNKNOWN } from '../value.ts';
import { judgeArguments } from './arguments.ts';
import { Options } from './options.ts';

/** A program that runs the rest of its arguments, after its `valued` flags and `skipped` operands. */
function wrapper(valued = '', skipped = 0): Model {
  return (call) => runWithVariables(call, new Options(call.args, valued, true).operands.slice(skipped));
}

/** A program that hands a shell the value of `-c`, or else runs its arguments. */
function commandFlag(valued: string, skipped: number): Model {
  return (call) => {
    const index = call.args.findIndex((arg) => /^(?:-[a-z]*c|--command|--run)$/.test(arg));
    const { operands } = new Options(call.args, `${valued} -c --command --run`, true);
    const own = index >= 0 && index <= call.args.length - operands.length + skipped;
    return own ? call.shell(call.args[index + 1] ?? '') : call.run(operands.slice(skipped));
  };
}

export const WRAPPERS: Models = {
  'nohup setsid builtin busybox toybox unbuffer chronic noglob nocorrect torsocks proxychains catchsegv corepack fakeroot':
    wrapper(),
  'cross-env dotenvx valgrind firejail entr arch shx': wrapper(),
  'nice ionice stdbuf caffeinate exec': wrapper('-n -c -p -o -e -a -t -w --adjustment --class'),
  'time strace ltrace xvfb-run': wrapper('--format -o --output -e -s -n --server-args'),
  'timeout gtimeout': wrapper('-s -k --signal --kill-after', 1),
  'taskset chrt chroot gosu su-exec faketime': wrapper('', 1),
  'sudo doas pkexec run0 nsenter unshare systemd-run': wrapper('-u -g -C -D -p -t -U --user --group --target'),
  'dotenv env-cmd': (call) => {
    const options = new Options(call.args, '-e -f -v', true);
    if (call.effects.place.sandbox) call.load([options.value('-e -f') ?? '.env']);
    return runWithVariables(call, options.operands);
  },
  'su runuser script flock nix-shell sg': commandFlag('-u -s -w -E -p --timeout', 1),
  command: (call) => {
    const options = new Options(call.args, '', true);
    return call.run(options.has('-v -V') ? ['which', ...options.operands] : options.operands);
  },
  env: (call) => {
    const options = new Options(call.args, '-u -C -S -P --unset --chdir --split-string', true);
    const operands = options.operands.filter((operand, index) => index > 0 || operand !== '-');
    const inner = call.at(options.value('-C --chdir'));
    const split = options.value('-S --split-string');
    if (split !== undefined) return inner.shell(`env ${split} "$@"`, operands);
    return operands.every(isAssignment) ? ENVIRONMENT : runWithVariables(inner, operands);
  },
  watch: (call) => call.shell(new Options(call.args, '-n --interval', true).operands.join(' ')),
  'concurrently hyperfine': (call) => {
    const options = new Options(call.args, '-n -c -w -r -p -s --names --warmup --runs --prepare --setup --export-json');
    for (const command of [...options.operands, ...options.values('--prepare --setup')]) call.shell(command);
    call.raise('shell.run', call.name);
  },
  tmux: (call) => {
    const [verb = '', ...rest] = new Options(call.args, '-L -S -f', true).operands;
    const { operands } = new Options(rest, '-t -s -n -c -x -y -e -F', true);
    call.raise('shell.run', call.name);
    if (/^(?:new|split|respawn|run)/.test(verb)) call.shell(operands.join(' '));
    if (verb.startsWith('send')) call.shell(operands.filter((key) => !/^(?:Enter|C-\w)$/.test(key)).join(' '));
  },
  'gdb lldb': (call) => {
    for (const arg of call.args) if (/^(?:!|shell )/.test(arg)) call.shell(arg.replace(/^(?:!|shell )/, ''));
    judgeArguments(call);
  },
  screen: wrapper('-S -t -p -c'),
  xargs: (call) => {
    const options = new Options(
      call.args,
      '-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file',
      true,
    );
    const file = options.value('-a --arg-file');
    if (file) call.touch('read', file);
    const input = (file ? call.contentOf(file) : call.stdin) ?? UNKNOWN;
    const command = options.operands.length > 0 ? options.operands : ['echo'];
    const mark = options.value('-I -J --replace') ?? (options.has('-i --replace') ? '{}' : undefined);
    if (!mark) return call.run([...command, ...itemsOf(input, options.has('-0 --null -d') ? /[\0\n]/ : /[\s\0]/)], '');
    return itemsOf(input, /[\0\n]/)
      .map((item) => call.run(call.filled(command, mark, item), ''))
      .join('\n');
  },
  parallel: (call) => {
    const { operands } = new Options(call.args, '-j -n -N -P --jobs', true);
    const cut = operands.includes(':::') ? operands.indexOf(':::') : operands.length;
    const items = cut < operands.length ? operands.slice(cut + 1) : itemsOf(call.stdin ?? UNKNOWN, /[\0\n]/);
    const command = operands.slice(0, cut).join(' ');
    for (const item of items)
      call.shell(call.filled([command.includes('{}') ? command : `${command} {}`], '{}', item).join());
  },
};

function itemsOf(input: string, separator: RegExp): string[] {
  const items = input.split(separator).map((item) => item.replace(/^(['"])(.*)\1$/, '$2'));
  return items.some(Boolean) ? [...new Set(items.filter(Boolean))] : [UNKNOWN];
}

function isAssignment(arg: string): boolean {
  return /^\w+=/.test(arg) || arg === FILE_SECRET;
}

function runWithVariables(call: Call, operands: string[]): string {
  const start = operands.findIndex((operand) => !isAssignment(operand) && operand !== '--');
  if (start < 0) return '';
  const inner = call.subshell();
  for (const operand of operands.slice(0, start).filter(isAssignment)) {
    setVariable(inner, operand.slice(0, operand.indexOf('=')), operand.slice(operand.indexOf('=') + 1));
  }
  return inner.run(operands.slice(start));
}
