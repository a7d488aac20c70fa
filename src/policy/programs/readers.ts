import { isSecretName } from '../../core/secret-name.ts';
import type { Call, Model, Models } from '../shell/call.ts';
import { blur, ENVIRONMENT, FILE_SECRET, isOpaque, NAME, SECRET, UNKNOWN } from '../value.ts';
import { Options } from './options.ts';
import { findsNoSecret } from './secret-files.ts';

const GREP_VALUED = `-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir --max-count --context
  --after-context --before-context`;
const RIPGREP_VALUED = `${GREP_VALUED} -g -t -T -j -M -r -E --glob --iglob --type --type-not --replace --max-depth --sort --pre`;

/** Reads the files, or else standard input, and gives what is known of their text. */
export function read(call: Call, paths: string[]): string {
  call.raise('file.read', call.name);
  if (call.load(paths)) return FILE_SECRET;
  return paths.length === 0 ? (call.stdin ?? '') : paths.map((path) => call.contentOf(path) ?? UNKNOWN).join('');
}

/** A program whose output is lines of its input, which keep their meaning. */
function passing(valued = ''): Model {
  return (call) => read(call, new Options(call.args, valued).operands);
}

function changing(valued = '', skipped = 0): Model {
  return (call) => blur(read(call, new Options(call.args, valued).operands.slice(skipped)));
}

export const READERS: Models = {
  'cat less more bat batcat tac uniq pv': passing(),
  'head tail': passing('-n -c --lines --bytes'),
  'nl od hexdump strings column fold fmt expand paste join comm cmp zcat bzcat xzcat zless base32 iconv shuf':
    changing(),
  cut: (call) => {
    const options = new Options(call.args, '-d -f -c -b');
    return reshaped(read(call, options.operands));
  },
  tr: (call) =>
    /[/.~]|\\\d|(?:^|[^a-z\d])-\S/i.test(call.args.at(-1) ?? '') ? blur(call.stdin) : reshaped(call.stdin),
  rev: (call) => decoded(read(call, call.args), (text) => [...text.trim()].reverse().join('')),
  base64: (call) => {
    const options = new Options(call.args, '-w -i -o --wrap');
    const text = read(call, [...options.operands, ...options.values('-i')]);
    for (const path of options.values('-o')) call.save(path, blur(text));
    // Encoding gets a secret past redaction, and helps nobody to read it.
    if (text.includes(ENVIRONMENT)) call.raise('secret.search');
    return options.has('-d -D --decode')
      ? decoded(text, (known) => Buffer.from(known, 'base64').toString())
      : blur(text);
  },
  xxd: (call) => {
    const options = new Options(call.args, '-l -s -c -g');
    const text = read(call, options.operands.slice(0, 1));
    for (const path of options.operands.slice(1)) call.save(path, blur(text));
    return options.has('-r')
      ? decoded(text, (known) => Buffer.from(known.replace(/\s/g, ''), 'hex').toString())
      : blur(text);
  },
  sort: (call) => {
    const options = new Options(call.args, '-k -t -o -S -T --output');
    const text = read(call, options.operands);
    for (const path of options.values('-o --output')) call.save(path, blur(text));
    return text;
  },
  'diff colordiff': (call) => {
    const options = new Options(call.args, '-x -I -U -L --exclude --label');
    if (options.has('-r --recursive')) call.touch('read-tree', ...options.operands);
    return blur(read(call, options.operands));
  },
  'jq yq': (call) => {
    const args = call.args.filter(
      (_, index) => ![1, 2].some((back) => /^--arg(?:json)?$/.test(call.args[index - back] ?? '')),
    );
    const options = new Options(args, '--indent');
    const [filter = '', ...paths] = options.operands;
    if (/(?:^|[|(,[]\s*)(?:env|\$ENV)\b(?!\s*[:,])/.test(filter.trim())) call.effects.show(searchEnvironment([filter]));
    if (options.has('-i --inplace')) call.touch('write', ...paths.slice(-1));
    // Skills look up their servers in Claude Code's settings, of which a sandbox's home has none.
    const isLookUp = filter.includes('mcpServers') && paths.every((path) => path.endsWith('/.claude.json'));
    if (isLookUp && paths.length > 0 && call.effects.place.sandbox) return UNKNOWN;
    return blur(read(call, call.name === 'yq' && paths.length === 0 ? options.operands : paths));
  },
  'wc stat file du df md5sum md5 shasum sha1sum sha256sum sha512sum cksum': (call) => {
    list(call, new Options(call.args, '--format --exclude').operands);
    return NAME;
  },
  'ls tree eza exa': (call) => {
    const { operands } = new Options(call.args, call.name === 'tree' ? '-I -L -P' : '-I');
    list(call, operands);
    return operands.map((path) => (path.includes('*') ? path : NAME)).join('\n') || NAME;
  },
  'ps pgrep pidof lsof top ss netstat lsblk lscpu man whatis apropos who w vm_stat sw_vers': (call) => {
    call.raise('file.read', call.name);
    // In BSD's spelling, `e` adds each process's environment.
    if (call.name === 'ps' && /^[auxw]*e[auxw]*$/.test(call.args[0] ?? '')) call.raise('secret.search');
    return UNKNOWN;
  },
  'grep egrep fgrep zgrep rg ag ack': (call) => {
    const isGrep = call.name.endsWith('grep');
    const options = new Options(call.args, isGrep ? GREP_VALUED : RIPGREP_VALUED);
    const given = options.has('-e -f --regexp --file --files');
    const patterns = given ? options.values('-e --regexp') : options.operands.slice(0, 1);
    const paths = options.operands.slice(given ? 0 : 1);
    const recursive = isGrep ? options.has('-r -R --recursive') : paths.length > 0 || call.stdin === undefined;
    for (const command of options.values('--pre')) call.shell(command);
    call.touch('read', ...options.values('-f --file'));
    const input = paths.length === 0 ? [call.stdin] : paths.map((path) => call.contentOf(path));
    if (input.some((text) => text?.includes(ENVIRONMENT))) {
      call.touch('read', ...paths);
      const narrows = !options.has('-v') && patterns.some((pattern) => /\w\w/.test(pattern));
      return searchEnvironment(patterns, narrows ? UNKNOWN : ENVIRONMENT);
    }
    if (options.has('-q -c --quiet --count') && paths.length === 0) return NAME;
    const roots = paths.length > 0 || !recursive ? paths : ['.'];
    call.raise('file.read', call.name);
    if (recursive) call.touch('read-tree', ...roots);
    const isSecret = !recursive && call.load(roots);
    if (isSecret && !options.has('-l -L --files-with-matches')) {
      return options.has('-q -c --quiet --count') || findsNoSecret(options, patterns) ? NAME : FILE_SECRET;
    }
    if (roots.length === 0 && call.stdin === FILE_SECRET && findsNoSecret(options, patterns)) return NAME;
    if (options.has('-l -L --files-with-matches --files'))
      return roots.map((root) => (recursive ? `${root}/${NAME}` : root)).join('\n');
    call.touch('read', ...options.values('--include -g --glob').filter((glob) => glob.startsWith('.env')));
    return roots.length > 0 || options.has('-o') ? blur(call.stdin) : call.stdin;
  },
};

/** What is left of text after a filter that adds no path: names in the working folder stay such names. */
export function reshaped(text = UNKNOWN): string {
  return isOpaque(text) || /\.\.|[~/]/.test(text) || text.trim() === '' ? blur(text) : NAME;
}

function list(call: Call, paths: string[]): void {
  call.raise('file.read', call.name);
  call.touch('list', ...(paths.length > 0 ? paths : ['.']));
}

function decoded(text: string, decode: (text: string) => string): string {
  return isOpaque(text) || text.includes(NAME) ? blur(text) : decode(text);
}

/** What a search of the environment gives: a secret if it looks for one, or else `otherwise`. */
export function searchEnvironment(patterns: string[], otherwise = ENVIRONMENT): string {
  const names = patterns.flatMap((pattern) => pattern.toUpperCase().split(/\W+/));
  const seeks = names.some((name) => isSecretName(name) || /KEY|PASS|AWS|AUTH|CRED|API|TOKEN|SECRET/.test(name));
  return seeks ? SECRET : otherwise;
}

/** The output of a script such as sed's, which may be searching the environment. */
export function scripted(input: string, script: string, change: (text: string) => string): string {
  return input.includes(ENVIRONMENT) ? searchEnvironment([script]) : change(input);
}
