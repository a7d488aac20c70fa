import type { Question } from './agent.ts';

const BETWEEN = /\s*(?:[,、&+和]|\band\b|\s)\s*/;
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** What stands before each option: a number, or a letter where a number could be taken for something else. */
export function marksOf({ text, options }: Question): string[] {
  const isLettered = hasNumbers({ text, options }) || /^\s*1[.)]\s/m.test(text);
  return options.map((_, at) => (isLettered && LETTERS[at]) || `${at + 1}`);
}

/** What a button sends for an option. No label can be taken for it. */
export function pressOf(question: Question, at: number): string {
  return marksOf(question)[at] === `${at + 1}` ? `${at + 1}` : `#${at + 1}`;
}

/** The labels of the options that an answer picks. None, unless all of it is options. */
export function picked(question: Question, answer: string): string[] {
  const whole = optionFor(question, plain(answer));
  if (whole) return [whole];
  const parts = plain(answer).split(BETWEEN).filter(Boolean);
  const labels = parts.flatMap((part) => optionFor(question, part) ?? []);
  return labels.length === parts.length ? [...new Set(labels)] : [];
}

function optionFor(question: Question, said: string): string | undefined {
  const labels = question.options.map(({ label }) => label);
  if (/^#\d+$/.test(said)) return labels[Number(said.slice(1)) - 1];
  const named = labels.find((label) => plain(label) === said);
  if (named) return named;
  if (!/^\d+$/.test(said)) return labels[marksOf(question).indexOf(said.toUpperCase())];
  if (!hasNumbers(question)) return labels[Number(said) - 1];
  const [only, another] = labels.filter((label) => /^[\d.]+/.exec(label)?.[0] === said);
  return another ? undefined : only;
}

function hasNumbers({ options }: Question): boolean {
  return options.some(({ label }) => /^\W?\d/.test(label));
}

function plain(text: string): string {
  return text
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/^(\w+)\)$|[.!。]$|,? (?:please|pls)$/, '$1');
}
