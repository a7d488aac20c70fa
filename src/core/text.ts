/** The first `limit` characters, with an ellipsis if any were cut. */
export function head(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** The last `limit` characters, with an ellipsis if any were cut. */
export function tail(text: string, limit: number): string {
  return text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\uDC00-\uDFFF]/, '')}`;
}

/** One line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  return head(text.replace(/\s+/g, ' ').trim(), limit);
}

/** JSON for a model, in which no text can close the data block, spell a model's control token or be invisible. */
export function dataBlock(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const json = JSON.stringify(value, null, 1).replace(
    /<(?=[|｜/]|[\w-]{1,40}>)|\[(?=\/?[A-Z_]{4,20}\])|[\p{Cf}\p{Zl}\p{Zp}]/gu,
    (found) => found.split('').map(escaped).join(''),
  );
  return `<data>\n${json}\n</data>`;
}

/** "1 file", "2 files". */
export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Escapes each `@` that Claude Code could take for the start of a file to read, also once `$1` is filled in. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<=^|[^!-~]|\$[\w[\]{}-]{1,64})@/g, '\\@');
}
