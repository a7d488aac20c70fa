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
