import type { Strategy } from '../core/audit.ts';

/** Each term is one bit of a passage's mask. */
export const MAX_TERMS = 8;

const FILLER = new Set(
  `a about after all an and any are as at be before by call called calls can code codebase could define defined did do does
  done explain file files find flow follow for from function get gets happen happens has have how i if implemented in into
  is it its locate me my of on or our please project repo repository set should show tell that the their then there these
  this through to trace use used uses value was we what when where which who why will with work works would you
  哪里 哪儿 在哪 哪个 什么 怎么 如何 为什么 是否 这个 那个 代码 文件 项目 函数 定义 实现 查找 找到 追踪 流程 多少`.split(
    /\s+/,
  ),
);
const OVERVIEW =
  /\b(?:summar\w+|overview|architecture|overall|high.level)\b|\bwhat (?:does|is) (?:this|the) (?:project|repo\w*|code\w*)\b|总结|概述|概览|架构/i;
const FLOW = /\b(?:trace|flows?|call (?:chain|graph|path)|who calls|what happens|end.to.end)\b|追踪|流程|调用链/i;
const LOOKUP = /^\s*(?:find|where|which|locate)\b|哪/i;

export function strategyFor(query: string): Strategy {
  if (LOOKUP.test(query)) return 'needle';
  if (FLOW.test(query)) return 'trace';
  return OVERVIEW.test(query) ? 'global' : 'needle';
}

/** What to search for, in lower case: what is quoted or spelled like code first, then the longer words. */
export function termsOf(query: string): string[] {
  const quoted = [...query.matchAll(/["`“]([^"`”\p{Cc}]{2,80})["`”]/gu)].map(([, text = '']) => text);
  const words = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(query.replace(/['’]s\b|\./g, ' '))]
    .filter(({ isWordLike, segment }) => isWordLike && segment.length > 1)
    .map(({ segment }) => segment);
  const meaningful = words.filter((word) => !FILLER.has(word.toLowerCase()));
  const names = meaningful.filter((word) => /_|\d|.\p{Lu}/u.test(word));
  const plain = meaningful.filter((word) => !names.includes(word)).sort((a, b) => b.length - a.length);
  const terms = [...quoted, ...names, ...plain.map(stem)];
  return [...new Set((terms.length > 0 ? terms : words).map((term) => term.toLowerCase()))].slice(0, MAX_TERMS);
}

/** Terms match inside words, so "validat" finds "validate" and "validation" for a question about "validated". */
function stem(word: string): string {
  return word.replace(/(?<=[a-z]{4})(?:ing|ies|ied|ed|es|(?<!s)s)$/, '');
}
