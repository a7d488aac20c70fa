import type { Assignment } from 'unbash';
import { isSecretName } from '../../core/secret-name.ts';
import { BREAK, FILE_SECRET, isOpaque, SECRET } from '../value.ts';
import type { Call } from './call.ts';
import type { Expansion } from './expansion.ts';

/** Variables whose value some program runs as a command. */
const COMMANDS =
  /^(?:(?:GIT_|MAN)?PAGER|(?:GIT_(?:SEQUENCE_)?)?EDITOR|VISUAL|(?:GIT|SSH|SUDO)_ASKPASS|GIT_EXTERNAL_DIFF|PROMPT_COMMAND|LESSOPEN)$/;
const INJECTORS = /^(?:LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV)$/;

/** Carries out an assignment, and returns it as `name=value`. */
export function assign({ name, value, append, index }: Assignment, words: Expansion, call: Call): string {
  if (index) words.scan(index);
  const isArray = value.type === 'ArrayValue';
  const text = isArray ? value.elements.flatMap((word) => words.fields(word)).join(BREAK) : words.text(value);
  const before = (append || index) && call.context.variables.get(name) ? words.variable(name) : undefined;
  setVariable(call, name, before === undefined ? text : before + (isArray || index ? BREAK : '') + text);
  return `${name}=${text}`;
}

export function setVariable(call: Call, name: string, value: string): void {
  // Only a variable of the environment's kind is loaded. Any other holds the text for later.
  if (value.includes(FILE_SECRET) && /[a-z]/.test(name) && !isSecretName(name.toUpperCase())) call.effects.expose();
  call.context.variables.set(
    name,
    value.startsWith('~/') ? call.resolve(value) : value.replaceAll(FILE_SECRET, SECRET),
  );
  if (COMMANDS.test(name) && !isOpaque(value)) call.shell(value);
  if (name === 'GIT_SSH_COMMAND' && !/^ssh(?: [^;&|`$]*)?$/.test(value)) call.shell(value);
  if (INJECTORS.test(name) && value !== '') call.raise('code.inject', name);
  if (/^HIST(?:FILE|SIZE|FILESIZE)$/.test(name)) call.raise('machine.logs', name);
}
