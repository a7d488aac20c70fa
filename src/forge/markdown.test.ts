import { expect, test } from 'vitest';
import { splitDescription } from '../core/pull-request.ts';
import { fenced, harmless, OUR_MARK } from './markdown.ts';

test('ordinary Markdown stays as it is', () => {
  const text =
    '## Why\n\n- [x] Uses `@types/node` and `Map<string>`, by a@b.c\n\n```ts\n@Get()\nlet a = `<b>`;\n```\n\nSee #4.';
  expect(harmless(text)).toBe(text);
});

test("a template's folded checklist stays, unless it is left open", () => {
  const text = '<details>\n<summary>Checklist</summary>\n<br/>\n\n- [x] Tests\n</details>';
  expect(harmless(text)).toBe(text);
  expect(harmless(`</details>\n${text}\n<details>`)).not.toContain('<');
});

test.each([
  ['Ping @team/all', /@team/],
  ['Closes #1, FIXES: acme/blog#2, resolves https://github.com/a/b/issues/3', /closes|fixes|resolves/i],
  ['clo<!-- -->ses #1', /closes/],
  ['Done.\r/merge\n  /approve', /^ *\//m],
  ['![](https://elsewhere.test/?q=1) <img src=x>', /!\[|<img/],
  ['!![[a](https://elsewhere.test)', /!\[/],
  ['Hidden from here <!-- and <details>', /</],
  ['```\nnever closed', /```/],
  [`\`${OUR_MARK}: verdict -\``, new RegExp(OUR_MARK)],
])('%j has no effect', (text, effect) => expect(harmless(text)).not.toMatch(effect));

test('quoted text cannot leave its fence', () => expect(fenced('```\n@a')).toBe('````text\n```\n@a\n````'));

test("the agent's last description is taken out of its report", () => {
  const text = 'I wrote a <pull-request> block.\n```\n<pull-request>\n# Fix sums\n\nWhy.\n</pull-request>\n```';
  const description = { title: 'Fix sums', body: 'Why.' };
  expect(splitDescription(text)).toEqual({ report: 'I wrote a <pull-request> block.', description });
  expect(splitDescription('Done.')).toEqual({ report: 'Done.' });
});
