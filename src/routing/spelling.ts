import { distance } from 'fastest-levenshtein';

/** In a shorter word one wrong letter usually makes another real word: "remote" is no typo for "remove". */
const LONG_WORD = 8;

/** Makes a function that gives the known word of which its argument is a slip of the finger, or else the argument. */
export function speller(known: string[]): (word: string) => string {
  const isKnown = new Set(known);
  const byInitial = Map.groupBy(known, (word) => word[0]);
  return (word) => {
    if (isKnown.has(word) || (word.endsWith('s') && isKnown.has(word.slice(0, -1)))) return word;
    return byInitial.get(word[0])?.find((meant) => isSlip(word, meant)) ?? word;
  };
}

function isSlip(typed: string, meant: string): boolean {
  if (Math.abs(typed.length - meant.length) > 1) return false;
  if (typed.length === meant.length && swapsNeighbours(typed, meant)) return true;
  if (meant.length > 5 && `${typed}e` === meant) return true;
  // Another ending is another word, or another tense: "scheme", "renamed".
  if (typed.at(-1) !== meant.at(-1) || distance(typed, meant) !== 1) return false;
  if (meant.length >= LONG_WORD) return true;
  return typed.length < meant.length ? meant.length > 5 : typed.length > meant.length && /(.)\1/.test(typed);
}

function swapsNeighbours(typed: string, meant: string): boolean {
  const at = [...typed].findIndex((letter, index) => letter !== meant[index]);
  return `${typed.slice(0, at)}${typed[at + 1]}${typed[at]}${typed.slice(at + 2)}` === meant;
}
