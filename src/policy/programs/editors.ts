import type { Models } from '../shell/call.ts';
import { blur, UNKNOWN } from '../value.ts';
import { Options } from './options.ts';
import { read, reshaped, scripted, searchEnvironment } from './readers.ts';

/** sed's commands that run something, or use a file: at the start of a script, after an address, or as a flag of `s`. */
const SED_COMMAND = /^(?:\d+|\$|\/[^/\n]*\/|s\/[^/\n]*\/[^/\n]*\/g?)?\s?([ewr])(?: +([^\n]*))?$/;
const SED_RENAMES = /^s\/[^/]*\/(?:\.?[\w-]+)?\/g?$/;
const AWK_RUNS =
  /\bsystem\s*\(\s*(?:"((?:[^"\\]|\\.)*)")?\s*(\))?|\|\s*"([^"]*)"\s*(?:[;}]|$)|"([^"]*)"\s*\|\s*getline/g;
const AWK_FILES = /\bprintf?\b[^;{}>]{0,200}>>?\s*"([^"]+)"|\bgetline\b[^;{}<]{0,80}<\s*"([^"]+)"/g;

export const EDITORS: Models = {
  'vi vim nvim view nano emacs ed ex code': (call) => {
    const options = new Options(call.args, '-c --cmd');
    const paths = options.operands.filter((operand) => !operand.startsWith('+'));
    const orders = [...options.values('-c --cmd'), ...options.operands.filter((operand) => operand.startsWith('+'))];
    for (const order of orders)
      if (order.includes('!') && !order.endsWith('!')) call.shell(order.slice(order.indexOf('!') + 1));
    call.raise('shell.run', call.name);
    call.touch('read', ...paths);
    call.touch('write', ...paths);
  },
  'sed gsed': (call) => {
    // BSD sed takes the backup suffix as its own argument.
    const args = call.args.filter((arg, index) => !(call.args[index - 1] === '-i' && /^(?:\.\w+)?$/.test(arg)));
    const options = new Options(
      args.map((arg) => (/^-i./.test(arg) ? '-i' : arg)),
      '-e -f --expression --file',
    );
    const given = options.has('-e -f --expression --file');
    const paths = options.operands.slice(given ? 0 : 1);
    for (const script of given ? options.values('-e --expression') : options.operands.slice(0, 1)) {
      const [, command, operand] = SED_COMMAND.exec(script) ?? [];
      if (command === 'e') call.shell(operand ?? UNKNOWN);
      else if (command) call.touch(command === 'w' ? 'write' : 'read', operand ?? '');
    }
    const addsNoPath = !given && SED_RENAMES.test(options.operands[0] ?? '');
    if (!options.has('-i --in-place')) return scripted(read(call, paths), args.join(' '), addsNoPath ? reshaped : blur);
    call.touch('write', ...paths);
    return '';
  },
  'awk gawk mawk nawk': (call) => {
    const options = new Options(call.args, '-F -v -f -i');
    const program = options.has('-f') ? '' : (options.operands[0] ?? '');
    const paths = options.operands.slice(options.has('-f') ? 0 : 1);
    for (const [, literal, closed, into, from] of program.matchAll(AWK_RUNS)) {
      if (/^(?:ba|z)?sh$/.test(into ?? '')) call.raise('shell.unknown');
      call.shell(into ?? from ?? `${literal ?? ''}${closed ? '' : UNKNOWN}`);
    }
    for (const [, written, source] of program.matchAll(AWK_FILES))
      call.touch(written ? 'write' : 'read', written ?? source ?? '');
    if (program.includes('ENVIRON')) call.effects.show(searchEnvironment([program]));
    if (options.value('-i') === 'inplace') call.touch('write', ...paths);
    return scripted(read(call, paths), program, /^\{ ?print \$\w+ ?\}$/.test(program) ? reshaped : blur);
  },
};
