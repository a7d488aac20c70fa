/** The start and end of a secret in a text. */
export type Span = [start: number, end: number];

/**
 * People approve the redacted text of a command, so a value ends at the first character that could mean something to
 * a shell. Showing the tail of an odd password is the lesser harm.
 */
const CHARACTER = String.raw`[^\s"'\x60$;&|<>(){}[\]\\,\u0080-\uffff]`;
const VALUE = `(?<secret>${CHARACTER}{4,})`;
const QUOTE = String.raw`\\?["']`;
const NAME = `(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd)|secret|token|credentials?|(?:api|access|secret|private|signing|encryption|master|license|account|auth)[_-]?key(?:_base)?)`;
const SECRET_NAME = new RegExp(`${NAME}$`, 'i');
const SECRET_VARIABLE = /_(?:KEY|PAT|AUTH)$/;
const FIRST_WORD = new RegExp(`^${VALUE}`, 'd');

const pattern = (source: string, flags = 'i') => new RegExp(source, `dgm${flags}`);

/** Each marks its `secret` group, if `holds` agrees. Every one starts at a literal or a boundary, to stay linear. */
const PATTERNS: { find: RegExp; holds?: (value: string) => boolean }[] = [
  // NAME=value in an environment; unquoted in lower case, it may as well be code.
  { find: pattern(`(?:${NAME.toUpperCase()}|_KEY|_PAT)=${VALUE}(?![^\\s(]{0,80}\\()`, ''), holds: isLiteral },
  { find: pattern(`_KEY=${QUOTE}${VALUE}`, ''), holds: isOpaque },
  { find: pattern(`(?:${NAME}|_auth|[?&](?:key|sig|signature))=${VALUE}`), holds: isOpaque },
  { find: pattern(`${NAME}(?:${QUOTE})?[ \\t]{0,8}(?::=|=>|[:=])[ \\t]{0,8}${QUOTE}${VALUE}`), holds: isLiteral },
  // A line of YAML or INI, perhaps in a patch.
  { find: pattern(`^[ \\t+-]{0,40}[\\w.-]{0,60}${NAME}(?::| =) {1,8}${VALUE}(?= *(?:#|$))`), holds: isOpaque },
  { find: pattern(`--(?:[a-z]{1,20}-){0,3}${NAME}(?:=| {1,8})(?:${QUOTE})?${VALUE}`), holds: isLiteral },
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
  // JSON Web Tokens; Telegram's and Discord's bot tokens; webhooks; model keys of any age.
  { find: pattern(String.raw`(?<![\w-])(?<secret>eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`, '') },
  { find: pattern(String.raw`(?<!\d)\d{6,12}:(?<secret>AA[\w-]{30,})`, '') },
  { find: pattern(String.raw`(?<![\w-])(?<secret>[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,})`, ''), holds: isEncoded },
  { find: pattern(String.raw`(?:hooks\.slack\.com/services/\w+/\w+|/api/webhooks/\d+)/(?<secret>[\w-]{20,})`) },
  { find: pattern(String.raw`(?<![\w-])(?<secret>(?:sk-|AIza)[\w-]{20,})`, ''), holds: (key) => /\w{16}/.test(key) },
  { find: pattern(String.raw`(?<![\w-])(?<secret>sk-(?:ant|proj)-[\w-]{8,})`, '') },
];

/** A block that was cut short runs to the end of the text. */
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.*?(?:-----END |$)/gs;
/** Base64 that is long, or has a line to itself. Inside a JSON string, lines end in a written `\n`. */
const KEY_LINE =
  /(?:\n|\\n)[ \t-]{0,40}(?<line>[A-Za-z0-9+/]{2,}={0,2})(?=[\r\n]|\\[rn]|$)|(?<long>[A-Za-z0-9+/]{40,}={0,2})/dg;

/** Secrets that are known by where they stand, or by a shape that secretlint lacks. */
export function patternSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const { find, holds } of PATTERNS) {
    for (const match of text.matchAll(find)) {
      const span = match.indices?.groups?.secret;
      if (span && (!holds || holds(text.slice(...span)))) spans.push(span);
    }
  }
  for (const block of text.matchAll(KEY_BLOCK)) {
    for (const match of block[0].matchAll(KEY_LINE)) {
      const span = match.indices?.groups?.line ?? match.indices?.groups?.long;
      if (span && isEncoded(block[0].slice(...span))) spans.push([block.index + span[0], block.index + span[1]]);
    }
  }
  return spans;
}

/** The secret in the value of a field or variable, if its name says that there is one. */
export function fieldSpans(name: string, value: string): Span[] {
  const span = isSecretName(name) ? FIRST_WORD.exec(value)?.indices?.[0] : undefined;
  return span && isLiteral(value.slice(...span)) ? [span] : [];
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || SECRET_VARIABLE.test(name);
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
