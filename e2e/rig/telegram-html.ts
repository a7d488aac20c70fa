/** A stretch of a message that Telegram formats: `tag` is "b", "pre", "a" and so on. */
export interface Span {
  tag: string;
  text: string;
}

const TAGS = new Set(
  'b strong i em u ins s strike del span tg-spoiler a tg-emoji tg-time code pre blockquote'.split(' '),
);
const NAMED: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"' };

/** Reads `parse_mode: HTML` as the Bot API does, and throws where it would refuse. */
export function parseTelegramHtml(html: string): { text: string; spans: Span[] } {
  const open: { tag: string; start: number }[] = [];
  const spans: Span[] = [];
  let text = '';
  for (const [token, closing, tag] of html.matchAll(/<(\/?)([a-z-]+)(?:\s[^<>]*)?>|<|[^<]+/g)) {
    if (!token.startsWith('<')) text += decode(token);
    else if (!tag || !TAGS.has(tag)) throw new Error(`can't parse entities: unsupported start tag ${token}`);
    else if (!closing) open.push({ tag, start: text.length });
    else {
      const opened = open.pop();
      if (opened?.tag !== tag) throw new Error(`can't parse entities: unmatched end tag ${token}`);
      spans.push({ tag, text: text.slice(opened.start) });
    }
  }
  if (open.length > 0) throw new Error("can't parse entities: can't find end tag");
  return { text, spans };
}

function decode(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot)|#(\d+|x[\da-f]+));/gi, (whole, name?: string, code?: string) =>
    name ? (NAMED[name] ?? whole) : String.fromCodePoint(Number(`0${code}`)),
  );
}
