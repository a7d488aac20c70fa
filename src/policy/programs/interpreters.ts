import type { Call, Model, Models } from '../shell/call.ts';
import { baseName, UNKNOWN } from '../value.ts';
import { judgeArguments } from './arguments.ts';
import { judgeCode } from './inline-code.ts';
import { lists, Options } from './options.ts';
import { judgePackage } from './packages.ts';
import type { Language } from './source-code.ts';
import { judgeUnknown } from './unknown.ts';

/** An interpreter that takes code after `codeFlags`, or else from a file or standard input. */
function interpreter(language: Language, codeFlags: string, valued = ''): Model {
  return (call) => {
    const options = new Options(call.args, `${codeFlags} ${valued}`, true);
    const code = options.values(codeFlags);
    const [script, ...args] = options.operands;
    call.raise('shell.run', call.name);
    if (code.length > 0) {
      judgeCode(call, code.join('\n'), language, true);
      if (options.has('-i')) call.touch('write', ...options.operands);
      else judgeArguments(call, options.operands);
    } else if (script === undefined || script === '-') {
      if (call.stdin !== undefined) judgeCode(call.drained(), call.stdin, language, true);
    } else if (lists('node ruby', call.name) && options.has('--check -c')) {
      call.touch('read', script);
    } else {
      runScript(call, script, args, language);
    }
  };
}

function runScript(call: Call, script: string, args: string[], language: Language): void {
  const text = call.contentOf(script);
  const name = baseName(script);
  if (text !== undefined && (text !== UNKNOWN || script.startsWith('/dev/'))) judgeCode(call, text, language, false);
  if (/^(?:manage\.py|artisan|console|rails|deputy\.js)$/.test(name)) call.run([name, ...args]);
  else if (name === 'setup.py' && args.includes('upload')) call.raise('package.publish');
  else judgeUnknown(call.as([script.includes('.') ? script : `./${script}`, ...args]), [script, ...args]);
}

const python = interpreter('python', '-c', '-W -X');
const javascript = interpreter(
  'javascript',
  '-e -p -pe --eval --print',
  '-r --require --import --loader --env-file --tsconfig',
);

export const INTERPRETERS: Models = {
  'python py pypy ipython': (call) => {
    const at = call.args.findIndex((arg) => !/^-[A-Zbdiqsuv]+$/.test(arg));
    const [flag = '', ...rest] = at < 0 ? [] : call.args.slice(at);
    if (!flag.startsWith('-m')) return python(call);
    const [module = '', ...args] = flag === '-m' ? rest : [flag.slice(2), ...rest];
    call.raise('shell.run', call.name);
    if (module === 'http.server')
      call.touch('read-tree', new Options(args, '-d --directory').value('-d --directory') ?? '.');
    if (module === 'unittest') return judgeArguments(call, args);
    const program = module.replace(/^django$/, 'django-admin').replace(/^awscli$/, 'aws');
    // A module that is no known tool is the project's own.
    return call.run([call.knows(program) ? program : `./${program}.py`, ...args]);
  },
  'node nodejs tsx ts-node zx': javascript,
  deno: (call) => {
    const [verb, ...args] = call.args;
    for (const arg of args) if (/^(?:https?|npm|jsr):/.test(arg)) judgePackage(call, arg);
    return javascript(
      call.as([
        'deno',
        ...(verb === 'eval' ? ['-e', ...new Options(args).operands] : verb === 'run' ? args : call.args),
      ]),
    );
  },
  'ruby jruby': interpreter('ruby', '-e', '-r -I'),
  perl: (call) => {
    // The backup suffix would be read as more flags.
    const args = call.args.map((arg) => arg.replace(/^(-[a-z0-9]*i)\.\w+$/, '$1'));
    return interpreter('perl', '-e -E', '-M -I')(call.as(['perl', ...args]));
  },
  php: interpreter('php', '-r', '-d -S -t'),
  'lua luajit rscript julia elixir groovy expect tclsh': interpreter('other', '-e -c --eval'),
};
