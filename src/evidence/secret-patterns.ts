import { isSecretName } from '../core/secret-name.ts';

/** The start and end of a secret in a text. */
export type Span = [start: number, end: number];

/**
 * People approve the redacted text of a command, so a value ends at the first character that could mean something to
 * a shell. Showing the tail of an odd password is the lesser harm.
 */
const CHARACTER = String.raw`[^\s"'\x60$;&|<>(){}[\]\\,\u0080-\uffff]`;
const VALUE = `(?<secret>${CHARACTER}{4,})`;
const QUOTE = String.raw`\\?["']`;
/** Where a word starts. A minus that begins a line is a patch's sign. */
const START = String.raw`(?<!\w|[^\n]-)`;
const FIRST_WORD = new RegExp(`^${VALUE}`, 'd');

const pattern = (source: string, flags = 'i') => new RegExp(source, `dgm${flags}`);
const afterName = (source: string) => new RegExp(source, 'dmy');

/** Marks its `secret` group, if `holds` agrees. */
interface Pattern {
  find: RegExp;
  holds?: (value: string) => boolean;
}

/** A word that something is assigned to, or an option. */
const NAME = /(?<![\w-])[\w-]{3,80}(?=\\?["']?[ \t]{0,8}[:=])|(?<![\w-])--[\w-]{3,80}(?= )/g;

/** What may follow a secret's name. */
const ASSIGNMENTS: Pattern[] = [
  // NAME=value in an environment; unquoted in lower case, it may as well be code.
  { find: afterName(`(?<=[A-Z][\\d_]{0,8})=${VALUE}(?![^\\s(]{0,80}\\()`), holds: isLiteral },
  { find: afterName(`=${VALUE}`), holds: isOpaque },
  { find: afterName(`(?:${QUOTE})?[ \\t]{0,8}(?::=|=>|[:=])[ \\t]{0,8}${QUOTE}${VALUE}`), holds: isLiteral },
  // A line of YAML or INI, perhaps in a patch.
  { find: afterName(`(?<=^[ \\t+-]{0,40}[\\w.-]{1,120})(?::| =) {1,8}${VALUE}(?= *(?:#|$))`), holds: isOpaque },
  { find: afterName(`(?<=--[a-zA-Z][\\w-]{1,80})(?:=| {1,8})(?:${QUOTE})?${VALUE}`), holds: isLiteral },
];

/** Every one starts at a literal or a boundary, to stay linear. */
const PLACES: Pattern[] = [
  { find: pattern(`(?:_auth|[?&](?:key|sig|signature))=${VALUE}`), holds: isOpaque },
  { find: pattern(String.raw`\bcurl\b[^\n;|&]{0,200}? (?:-u ?|--user[ =])["']?[\w.@-]{0,64}:${VALUE}`) },
  {
    find: pattern(String.raw`\b(?:mysql\w{0,5}\b[^\n;|&]{0,200}? -p|sshpass -p ?)["']?${VALUE}`, ''),
    holds: isLiteral,
  },
  { find: pattern(`authorization["']?[:=] ?["']?(?:bearer|basic|token|bot) ${VALUE}`), holds: isLiteral },
  { find: pattern(String.raw`\bBearer (?<secret>[\w.~+/=-]{16,})`, ''), holds: isOpaque },
  { find: pattern(`(?:-(?:key|token|secret)|authorization): ?${VALUE}`), holds: isOpaque },
  { find: pattern(String.raw`://[\w.%+~-]{0,128}:(?<secret>(?:(?![/?#])${CHARACTER}){1,256})@`) },
  { find: pattern(String.raw`://(?<secret>[\w-]{20,256})@`), holds: isOpaque },
];

/** JSON Web Tokens; Telegram's and Discord's bot tokens; webhooks; model keys of any age. */
const SHAPES: Pattern[] = [
  { find: pattern(String.raw`${START}(?<secret>eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`, '') },
  { find: pattern(String.raw`(?<!\d)\d{6,12}:(?<secret>AA[\w-]{30,})`, '') },
  { find: pattern(String.raw`${START}(?<secret>[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,})`, ''), holds: isEncoded },
  { find: pattern(String.raw`(?:hooks\.slack\.com/services/\w+/\w+|/api/webhooks/\d+)/(?<secret>[\w-]{20,})`) },
  { find: pattern(String.raw`${START}(?<secret>(?:sk-|AIza)[\w-]{20,})`, ''), holds: (key) => /\w{16}/.test(key) },
  { find: pattern(String.raw`${START}(?<secret>sk-(?:ant|proj)-[\w-]{8,})`, '') },
];

/** A block that was cut short runs to the end of the text. */
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.*?(?:-----END |$)/gs;
/** Base64 that is long, or has a line to itself. Inside a JSON string, lines end in a written `\n`. */
const KEY_LINE =
  /(?:\n|\\n)[ \t+-]{0,40}(?<line>[A-Za-z0-9+/]{2,}={0,2})(?=[\r\n]|\\[rn]|$)|(?<long>[A-Za-z0-9+/]{40,}={0,2})/dg;

/** Secrets that are known by where they stand. */
export function placeSpans(text: string): Span[] {
  return [...namedSpans(text), ...spansOf(PLACES, text)];
}

/** Secrets that are known by a shape that secretlint lacks. */
export function shapeSpans(text: string): Span[] {
  return spansOf(SHAPES, text);
}

/** The lines of private keys. */
export function keySpans(text: string): Span[] {
  return [...text.matchAll(KEY_BLOCK)].flatMap(({ 0: block, index }) =>
    [...block.matchAll(KEY_LINE)].flatMap((match): Span[] => {
      const span = match.indices?.groups?.line ?? match.indices?.groups?.long;
      return span && isEncoded(block.slice(...span)) ? [[index + span[0], index + span[1]]] : [];
    }),
  );
}

function spansOf(patterns: Pattern[], text: string): Span[] {
  return patterns.flatMap(({ find, holds }) =>
    [...text.matchAll(find)].flatMap((match) => {
      const span = match.indices?.groups?.secret;
      return span && (!holds || holds(text.slice(...span))) ? [span] : [];
    }),
  );
}

function namedSpans(text: string): Span[] {
  const nameEnds = [...text.matchAll(NAME)]
    .filter(([name]) => isSecretName(name.replace(/^-+/, '')))
    .map(({ 0: name, index }) => index + name.length);
  return ASSIGNMENTS.flatMap(({ find, holds }) => {
    const spans: Span[] = [];
    let done = 0;
    for (const end of nameEnds) {
      // A name inside the last value would have the same text read again and again.
      if (end < done) continue;
      find.lastIndex = end;
      const span = find.exec(text)?.indices?.groups?.secret;
      if (span && holds?.(text.slice(...span))) spans.push(span);
      done = span?.[1] ?? done;
    }
    return spans;
  });
}

/** The secret in the value of a field or variable, if its name says that there is one. */
export function fieldSpans(name: string, value: string): Span[] {
  const span = isSecretName(name) ? FIRST_WORD.exec(value)?.indices?.[0] : undefined;
  return span && isLiteral(value.slice(...span)) ? [span] : [];
}

/** Not a path, an address, an option, a reference or a keyword: those tell the reader what a command does. */
export function isLiteral(value: string): boolean {
  if (/^\/[A-Za-z0-9+/]{39,}=*$/.test(value)) return isEncoded(value);
  return !(
    /^[/~.@%*=:-]|^\w+:\/\/|^(?:process\.env|os\.environ|secrets)\./.test(value) ||
    /^[\w./-]+\.(?:json|pem|key|txt|ya?ml|env)$/.test(value) ||
    /^(?:true|false|null|none|undefined|string|include|omit|same-origin|required)$/i.test(value)
  );
}

/** A literal that does not read as a name or a number in code either. */
function isOpaque(value: string): boolean {
  if (!isLiteral(value) || /^[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w{0,24})+$/.test(value)) return false;
  if (/^(?:[A-Z_]+|\w+(?:Array|String))$/.test(value)) return false;
  return (value.length >= 6 && /[\d!@#%^]/.test(value)) || (value.length >= 20 && isEncoded(value));
}

/** Base64 is two fifths capitals; commands and paths have next to none. */
function isEncoded(value: string): boolean {
  return value.replace(/[^A-Z=]/g, '').length >= value.length / 5;
}
