import { LIFE_WORDS, WRITINGS } from './life-words.ts';
import { FILE, NAME, PLAN_FILE, PROJECT, SYMBOL } from './reading.ts';
import { CODE_WORDS, FAINT_WORDS, SOFTWARE_WORDS } from './software-words.ts';
import { speller } from './spelling.ts';

export interface Term {
  text: string;
  kind: 'software' | 'life' | 'writing';
  /** How strongly it speaks for coding work. About two points make a job. */
  points: number;
  /** It, or its compound, stands before an unknown word, and may only describe that: "the API vendor". */
  describes: boolean;
}

type Meaning = Pick<Term, 'kind' | 'points'>;

const LISTS: [string[], Meaning][] = [
  [[FILE, PLAN_FILE], { kind: 'software', points: 3 }],
  [[...CODE_WORDS, SYMBOL, PROJECT], { kind: 'software', points: 2 }],
  [[...SOFTWARE_WORDS, NAME], { kind: 'software', points: 1 }],
  [FAINT_WORDS, { kind: 'software', points: 0.5 }],
  [LIFE_WORDS, { kind: 'life', points: 0 }],
  [WRITINGS, { kind: 'writing', points: 0 }],
];

/** A "calendar app" is as likely one that the user has as one that they are writing. */
const LIFE_MODIFIER_POINTS = -0.5;

const UNKNOWN_NOUN =
  /^ (?!(?:to|in|into|on|for|from|with|without|of|at|by|as|so|that|which|when|where|and|or|but|if|using|before|after|across|instead|everywhere|please|pls|plz|now|too|asap|then|its?|is|are|not|more|less|the|an?)\b)[a-z]{2}/;

const MEANINGS = new Map(LISTS.flatMap(([list, meaning]) => list.map((entry) => [keyOf(entry), meaning] as const)));
const ENTRIES = LISTS.flatMap(([list]) => list).toSorted((one, other) => other.length - one.length);
const isLatin = (entry: string): boolean => /^\w/.test(entry);
const TERM = new RegExp(
  `(?<![a-z\\d])(?:${ENTRIES.filter(isLatin).map(patternOf).join('|')})(?![a-z\\d])|${ENTRIES.filter((entry) => !isLatin(entry)).join('|')}`,
  'g',
);
const respell = speller(
  ENTRIES.flatMap((entry) => entry.split('_')).filter((word) => /^(?:[a-z]{5,}|test)$/.test(word)),
);

/** The known terms of a text. A compound is what its last word is, in both languages: a "backend team" is people. */
export function termsOf(text: string): Term[] {
  const spelt = text.replace(/[a-z]{4,}/g, respell);
  const terms: Term[] = [];
  let next: { start: number; kind: Term['kind']; describes: boolean } | undefined;
  for (const { 0: found, index } of [...spelt.matchAll(TERM)].reverse()) {
    const { key, kind, points } = meaningOf(found);
    const end = index + found.length;
    const compound = next && /^[ -]?$/.test(spelt.slice(end, next.start)) ? next : undefined;
    const head = compound?.kind ?? kind;
    const describes = compound?.describes ?? (isLatin(found) && UNKNOWN_NOUN.test(spelt.slice(end, end + 12)));
    if (head === kind || head === 'writing') terms.push({ text: key, kind, points, describes });
    else if (kind === 'life') terms.push({ text: key, kind: head, points: LIFE_MODIFIER_POINTS, describes });
    next = { start: index, kind: head, describes };
  }
  return terms.reverse();
}

/** Each different term counts once. */
export function pointsOf(terms: Term[]): number {
  return [...new Map(terms.map(({ text, points }) => [text, points])).values()].reduce((sum, one) => sum + one, 0);
}

function meaningOf(found: string): Meaning & { key: string } {
  const plain = keyOf(found);
  const forms = [plain, plain.slice(0, -1), plain.slice(0, -2), plain.replace(/ies$/, 'y')];
  const key = forms.find((form) => MEANINGS.has(form)) ?? plain;
  return { key, ...(MEANINGS.get(key) ?? { kind: 'software', points: 0 }) };
}

function keyOf(entry: string): string {
  return entry.replace(/[_ /-]/g, '');
}

function patternOf(entry: string): string {
  const stem = entry.replace(/[.+]/g, '\\$&').replaceAll('_', '[ /-]?');
  if (/[^aeiou]y$/.test(entry)) return `${stem.slice(0, -1)}(?:y|ies)`;
  return /(?:s|x|ch|sh)$/.test(entry) ? `${stem}(?:es)?` : `${stem}s?`;
}
