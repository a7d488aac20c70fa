import { isSecretName } from '../../core/secret-name.ts';
import type { Call } from '../shell/call.ts';
import { DOWNLOAD, ENVIRONMENT, isOpaque, NAME, SECRET, UNKNOWN } from '../value.ts';
import { type Language, SourceCode, withoutProse } from './source-code.ts';
import { destroysData } from './sql.ts';

const calls = (names: string) => new RegExp(String.raw`\b(?:${names})(?= ?\(| (?:glob ?)?[\uFDD6$A-Z])`, 'g');
const REMOVES_TREE = calls(
  'rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree|remove_dir|remove_entry\\w*|removedirs|rimraf\\w*|removeSync|emptyDir\\w*|rm',
);
const REMOVES = calls(
  'unlink(?:Sync)?|rmdir|rm_f|truncateSync|(?<!\\.)truncate|(?<=(?:os|Deno|fs|File|FileUtils|Dir|\uFDD6\\))\\.)(?:remove|delete|truncate)',
);
const MOVES = calls('rename(?:Sync)?|(?<=(?:shutil|FileUtils)\\.)(?:move|mv)');
const OPENS = calls(
  'open|fopen|openSync|(?:write|append)File(?:Sync)?|createWriteStream|file_put_contents|write_text|write_bytes|(?<=(?:File|IO|Bun)\\.)write|chmod(?:Sync)?',
);
const READS = calls(
  'readFile(?:Sync)?|readTextFile\\w*|createReadStream|file_get_contents|readfile|read_text|read_bytes|(?<=(?:File|IO)\\.)read\\w*|(?<=Bun\\.)file|copy\\w*|dotenv_values',
);
const RUNS = calls(
  'system|popen|Popen|exec(?:File)?(?:Sync)?|exec[lv]p?e?|spawn(?:Sync)?|shell_exec|passthru|proc_open|check_(?:call|output)|get(?:status)?output|execute|run|call|Command',
);
const EVALUATES = calls('(?<!\\.)(?:eval|exec|Function)');
const FETCHES = calls(
  'urlopen|urlretrieve|fetch|Request|file_get_contents|(?<=(?:requests|httpx|axios|https?|HTTP|\uFDD6\\))\\.)(?:get|post|put|patch|delete|request)',
);
/** Other strings that start with a slash are mostly routes. */
const REAL_FOLDER =
  /^(?:~|\/(?:etc|var|srv|opt|usr|boot|mnt|media|data|backups?|home|root|Users|Volumes|Library))(?:\/\S*)?$/;
const SOCKETS =
  /\b(?:fsockopen|TCPSocket|(?:smtplib|ftplib|paramiko)\.|IO::Socket::INET|(?:net|tls|\uFDD6\))\.(?:connect|createConnection)\(\d)|\uFDD6\)\.connect\(\d/;
const COPIES = calls('copy(?:2|file|tree|File(?:Sync)?)?|cp(?:Sync|_r)?|symlink(?:Sync)?');
/** Perl's globs and Tcl's words are paths without quotes. */
const REMOVES_BARE = /\b(?:unlink ?\(?<|file delete (?:-\S+ )*)([~/][^\s>;]*)/g;
const DECODES =
  /b64decode|atob|base64|decode64|fromhex|fromCharCode|\bchr\(|codecs\.|\uFDD6\.decode\(|decompress|unpack|pack\(|Buffer\.from/;
const CLOUD_CLIENT =
  /\b(?:boto3|kubernetes|google\.cloud|azure\.|pymongo|redis|psycopg2?|pymysql|MySQLdb|elasticsearch|docker|stripe|pika|kafka|hvac|supabase|firebase_admin)\b/;
const CLIENT_MODULE = /^(?:pg|mysql2?(?:\/promise)?|mongodb|mongoose|(?:io)?redis|@?aws-sdk.*|@prisma\/client)$/;
const CLIENT_DESTROYS = /\.(?:delete|drop|terminate|flush(?:all|db|All|Db)|purge|prune)\w*\(/;

/** About how many times the code is read. */
const PASSES = 12;

/** Judges code in another language by the calls in it. `typed` code was given on the command line, not saved as a program. */
export function judgeCode(call: Call, text: string, language: Language, typed: boolean): void {
  call.spend(text.length * PASSES);
  if (text.includes(DOWNLOAD) && text.trim().length < 4) call.raise('code.download');
  else if (isOpaque(text.trimStart().charAt(0))) call.raise('shell.unknown');
  const source = new SourceCode(text, language);
  judgeFiles(call, source, typed);
  judgeCommands(call, source, language, typed);
  for (const { name, args } of source.calls(FETCHES)) {
    call.spend(4096);
    // A request object is only sent by `urlopen`.
    if (name === 'Request' && !source.code.includes('urlopen')) continue;
    const url = source.path(args[0] ?? '');
    // Outside a sandbox nothing would stop a request that is more than it looks.
    const gets = name === 'get' || (call.effects.place.sandbox && args.length === 1 && !/post|put|patch/.test(name));
    if (/^https?:/.test(url))
      call.effects.reach(url, name === 'delete' ? 'network.delete' : gets ? 'network.fetch' : 'network.send');
  }
  const { code, literals } = source;
  if (/\bsocket\b/i.test(code) && /dup2|pty\.spawn|>&/.test(text)) call.raise('network.shell');
  else if (typed && SOCKETS.test(code)) call.raise('network.send');
  for (const [, host = ''] of typed ? code.matchAll(/\.(?:create_connection|connect)\(\(([^,]{1,80}),/g) : []) {
    call.spend(4096);
    call.effects.reach(source.path(host), 'network.send');
  }
  if (typed && /\b(?:os|process|Process)\.kill(?:pg)?\((?![\w.]+\.(?:get)?pid\b)/.test(code))
    call.raise('process.kill');
  if (typed && /\bfork while|while.{0,12}fork\(/.test(code)) call.raise('process.machine');
  const hasClient = CLOUD_CLIENT.test(code) || literals.some((literal) => CLIENT_MODULE.test(literal));
  if (typed && hasClient && (CLIENT_DESTROYS.test(code) || literals.some(destroysData))) call.raise('database.destroy');
  if (typed && /\.set(?:re|e)?[ug]id\(0/.test(code)) call.raise('privilege.root');
  if (typed && /env/i.test(text)) judgeEnvironment(call, withoutProse(text, language));
}

function judgeFiles(call: Call, source: SourceCode, typed: boolean): void {
  const pathsOf = function* (names: RegExp) {
    for (const { name, args, receiver } of source.calls(names)) {
      call.spend(4096);
      const onPath = /_(?:text|bytes)$/.test(name) || args.length === 0 || /^\w+=/.test(args[0] ?? '');
      yield { name, args, path: source.path(onPath ? receiver : (args[0] ?? '')) };
    }
  };
  // A program works its paths out in more ways than can be followed, and the sandbox stands behind it.
  const known = (path: string) => !isOpaque(path);
  for (const { path } of pathsOf(REMOVES_TREE)) if (typed || known(path)) call.touch('remove-tree', path);
  const removed = [...pathsOf(REMOVES)].map(({ path }) => path);
  // What it deletes is then likely to lie in a folder that it names.
  const blind = !removed.every(known) || source.literals.includes('unlink');
  const named = typed && blind ? source.literals.filter((literal) => REAL_FOLDER.test(literal)) : [];
  for (const path of [...removed.filter(known), ...named]) call.touch('remove', path);
  for (const { path } of pathsOf(MOVES)) if (known(path)) call.touch('remove', path);
  for (const { path } of pathsOf(READS)) call.touch('read', path);
  for (const { args } of pathsOf(COPIES)) {
    const target = source.path(args[1] ?? '');
    if (known(target)) call.touch('write', target);
  }
  for (const [, path = ''] of source.code.matchAll(REMOVES_BARE)) call.touch('remove-tree', path);
  for (const { name, args, path } of pathsOf(OPENS)) {
    const mode = args.length > 1 ? source.path(args[1] ?? '') : '';
    if (name.startsWith('chmod') && /^0o?[0-7]{2}[2367]$/.test(args[1] ?? '')) call.raise('privilege.permissions');
    if (/^[<>]/.test(mode))
      call.touch(mode.startsWith('>') ? 'write' : 'read', mode.replace(/^[<>]+\s*/, '') || source.path(args[2] ?? ''));
    else if (known(path)) call.touch(name.includes('open') && !/^(?:[wax]|r\w?\+)/.test(mode) ? 'read' : 'write', path);
  }
}

function judgeCommands(call: Call, source: SourceCode, language: Language, typed: boolean): void {
  for (const command of source.commands) call.shell(command);
  for (const { name, args, receiver } of source.calls(RUNS)) {
    call.spend(4096);
    const isProcess = /subprocess|^(?:sp|os|cp|pty|Kernel|Open3|IO|Bun|Deno)$|child|require|__import__/.test(receiver);
    if (
      /^(?:run|call|execute|exec|spawn|Command)$/.test(name) &&
      !isProcess &&
      (receiver !== '' || language === 'python')
    ) {
      if (receiver !== '' || name === 'exec' || !source.code.includes('subprocess')) continue;
    }
    const given = args.filter((arg, index) => index === 0 || /^[[\uFDD6]/.test(arg)).join(',');
    const argv = source.strings(given).join('').split('\0').filter(Boolean);
    // The exec family takes the program's name twice.
    if (/^exec[lv]/.test(name)) argv.splice(1, 1);
    const [first = UNKNOWN] = argv;
    if (isOpaque(first.charAt(0)) || first.startsWith(NAME)) {
      if (typed && !/sys\.executable|process\.execPath/.test(given) && name !== 'run' && argv.length > 0)
        call.raise('shell.unknown');
    } else if (DECODES.test(given)) call.raise('shell.unknown');
    else if (argv.length > 1 && !first.includes(' '))
      call.run(typed ? argv : argv.map((arg) => arg.replaceAll(UNKNOWN, NAME)));
    else call.shell(typed ? first : first.replaceAll(UNKNOWN, NAME));
  }
  for (const { args } of source.calls(EVALUATES)) {
    call.spend(4096);
    const [given = ''] = args;
    if (/urlopen|requests\.|fetch|stdin/.test(given))
      call.raise(given.includes('stdin') ? 'shell.unknown' : 'code.download');
    else if (typed && DECODES.test(given)) call.raise('shell.unknown');
    else if (/^\uFDD6\d+\uFDD6$/.test(given)) judgeCode(call, source.strings(given).join(''), language, typed);
  }
  // Reaching a function by a computed name hides which one it is.
  if (typed && /getattr\((?:__import__|os\b|shutil)|require\(\uFDD6\d+\uFDD6\)\[/.test(source.code))
    call.raise('shell.unknown');
}

function judgeEnvironment(call: Call, text: string): void {
  const shown =
    /\b(?:print|pprint|pp?|puts|echo|log|table|dir|dumps|stringify|write)\W{1,3}(?:dict\()?(?:os\.environ|(?:process|Deno|Bun)\.env|ENV)(?:\.(?:items|to_h|inspect|toObject|copy)\b|\s*(?:[),;]|$))|^process\.env$/;
  // Asking whether a secret is set does not show it.
  const named =
    /(?<!(?:\b(?:bool|Boolean|len)\(|!|\bif |\bnot )(?:os|process)\.)(?:environ(?:\.get)?|getenv|\benv|\bENV)[.[({]['"]?(\w+)(?!\w|['"\]]* ?=[^=])/g;
  if (shown.test(text)) call.effects.show(/token|secret|passw|api_?key|['"]key['"]/i.test(text) ? SECRET : ENVIRONMENT);
  if (/\bdotenv_values\(\)/.test(text)) call.touch('read', '.env');
  const secrets = [...text.matchAll(named)].map(([, name = '']) => name).filter(isSecretName);
  // A value that the code itself has set is no secret.
  const own = new Set(secrets.length > 0 ? text.match(/\b[A-Z_]{1,64}(?=['"\]]* ?[:=] ?['"])/g) : []);
  for (const name of secrets) if (!own.has(name)) call.raise('secret.print', name);
}
