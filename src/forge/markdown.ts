const LONGEST_QUOTE = 20_000;
const CODE = /(^```[\w+-]*\n(?:(?!\s*```).*\n)*```$|(?<![`\\])`[^`\n|\\]+`(?!`))/m;
const CLOSES =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed)?):?\s+(?=(?:issues?\s+)?(?:[\w./-]{0,200}[#!]\d|gh-\d|https?:\/\/\S{1,300}\/issues\/\d))/gi;

const TAG = /<(?=[!/?a-z])/gi;
/** Templates fold their checklists away with these. */
const OTHER_TAG = /<(?!\/?(?:details|summary|br ?\/?)>)(?=[!/?a-z])/gi;

/** Marks what Deputy posts, which comes from the owner's own account. */
export const OUR_MARK = '<!-- deputy';

/** Inside a fence, "@someone" pings nobody and nothing is markup. */
export function fenced(text: string): string {
  const shown = closingNothing(text.slice(0, LONGEST_QUOTE)).replaceAll(OUR_MARK, '<!--  deputy');
  const longest = Math.max(2, ...Array.from(shown.matchAll(/`+/g), ([run]) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}

/**
 * An agent's Markdown, fit to post in the owner's name. It pings nobody, closes no issue, gives GitLab or a bot no
 * command, loads no picture, and cannot hide what follows it.
 */
export function harmless(markdown: string): string {
  const text = closingNothing(
    markdown
      .slice(0, LONGEST_QUOTE)
      .replace(/<!--.*?-->/gs, '')
      .replace(/\r\n?/g, '\n'),
  );
  const parts = text.replace(/^( *)\/(?=[a-z])/gim, '$1\u200b/').split(CODE);
  const tags = foldsAreClosed(parts.filter((_, at) => at % 2 === 0).join('')) ? OTHER_TAG : TAG;
  const inert = (prose: string): string =>
    prose
      .replace(/(?<!\w)@(?=\w)/g, '@\u200b')
      .replace(tags, '&lt;')
      .replaceAll('![', '&#33;[')
      .replace(/`|~{3,}/g, (marks) => marks.replace(/./g, (mark) => `&#${mark.charCodeAt(0)};`));
  return parts
    .map((part, at) => (at % 2 ? part.replaceAll('<!--', '<!\u200b--') : inert(part)))
    .join('')
    .trim();
}

/** Only a tag that begins its line is sure to be one. */
function foldsAreClosed(prose: string): boolean {
  let depth = 0;
  for (const [tag] of prose.matchAll(/<details>|^<\/details>/gim))
    depth = Math.max(0, depth + (tag[1] === '/' ? -1 : 1));
  return depth === 0;
}

export function closingNothing(text: string): string {
  return text.replace(CLOSES, 'See ');
}
