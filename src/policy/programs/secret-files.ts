import { isSecretName } from '../../core/secret-name.ts';
import type { Call } from '../shell/call.ts';
import { FILE_SECRET, NAME } from '../value.ts';
import { lists, Options } from './options.ts';

/** These take text from a file of secrets, and neither keep nor print it. */
const TAKE = 'export declare typeset local readonly eval source . read test [ wc';
/** These pass it to their output or to another program, where it is followed. */
const PASS = 'cat head tail sort uniq grep egrep fgrep rg cut tr sed gsed awk xargs echo printf env';
/** A substitution that drops the value of every line, as `s/=.*$/=hidden/` does. */
const MASKS = /^s([/|#])=\.[*+]\$?\1[^&\\]*\1g?$/;
const NAMES = /^\^(?:\w|\[[\w-]+\]|[*+|()])+=?$/;
const WIDENS =
  '-v -f -z -A -B -C -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --invert-match --context --after-context --before-context --passthru';
const PLAIN_SETTING =
  /^(?:\w+_)?(?:PORT|HOST|HOSTNAME|ENV|DEBUG|LEVEL|REGION|MODEL|MODE|ENABLED|(?:BASE|API|APP|SITE|SERVER)_URL)$|^(?:NEXT_|EXPO_|NUXT_)?PUBLIC_\w*$/;

/** What becomes of a file's secrets in one program. Unless it is known not to show them, it does. */
export function followSecrets(call: Call, output: string): string {
  if (output.includes(FILE_SECRET) && showsOnlyNames(call)) return NAME;
  const isGiven = call.stdin?.includes(FILE_SECRET) || call.args.some((arg) => arg.includes(FILE_SECRET));
  if (isGiven && !lists(TAKE, call.name) && !lists(PASS, call.name)) call.effects.expose();
  return output;
}

function showsOnlyNames({ name, args }: Call): boolean {
  const options = new Options(args, '-d -f -F -e');
  const [script = ''] = [...options.values('-e'), ...options.operands];
  if (name === 'cut') return options.value('-d') === '=' && options.value('-f') === '1';
  if (name === 'awk') return options.value('-F') === '=' && /^\{ ?print \$1 ?\}$/.test(script);
  return name.endsWith('sed') && MASKS.test(script);
}

/** Whether a `grep` of such a file prints only names, or settings that are no secrets. */
export function findsNoSecret(options: Options, patterns: string[]): boolean {
  if (patterns.length === 0 || options.has(WIDENS)) return false;
  return patterns.every((pattern) => (options.has('-o') && NAMES.test(pattern)) || seeksPlainSettings(pattern));
}

/** Whether each choice in a pattern, such as `^(PORT|NODE_ENV)=`, names a setting that is no secret. */
export function seeksPlainSettings(pattern: string): boolean {
  const names = pattern.replace(/[\^()=\\]/g, '').split('|');
  return names.every((name) => PLAIN_SETTING.test(name) && !isSecretName(name));
}
