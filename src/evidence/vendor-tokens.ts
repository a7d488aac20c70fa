import type { Span } from './secret-patterns.ts';

/** No vendor's token is shorter, or has other characters. None starts with a patch's sign. */
const WORD = /[\w./][\w.+/-]{19,4095}={0,2}/g;
const WHOLE_WORD = /^[\w.+/-]+={0,2}$/;
/** secretlint compares its findings pairwise, so it gets a bounded number of words at a time. */
const BATCH = 200;

/**
 * Tokens that secretlint knows by their shape. It sees single words only, because some of its rules would otherwise
 * take the rest of a line, or the host of a URL, with them.
 */
export async function vendorTokenSpans(text: string): Promise<Span[]> {
  const words = [...text.matchAll(WORD)].filter(([word]) => /[A-Z\d]/.test(word));
  const spans: Span[] = [];
  for (let from = 0; from < words.length; from += BATCH) {
    const batch = words.slice(from, from + BATCH);
    for (const token of await tokensIn(batch.map(([word]) => word).join('\n'))) {
      for (const { 0: word, index } of batch) {
        for (let at = word.indexOf(token); at >= 0; at = word.indexOf(token, at + token.length)) {
          spans.push([index + at, index + at + token.length]);
        }
      }
    }
  }
  return spans;
}

async function tokensIn(content: string): Promise<Set<string>> {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // It is on by default, and keeps every mark for the life of the process.
  secretLintProfiler.setEnabled(false);
  const rules = preset.rules
    .filter((rule) => !rule.meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));
  const { messages } = await lintSource({
    source: { content, filePath: 'text', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return new Set(messages.map(({ range }) => content.slice(...range)).filter((token) => WHOLE_WORD.test(token)));
}
