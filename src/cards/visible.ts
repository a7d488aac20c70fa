/** Control, format (bidi, zero-width), filler and line-separating characters, apart from newline and tab. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}\p{Cs}\u115F\u1160\u2800\u3164\uFFA0]/gu;

/** Spells out each character that could hide or reorder text, or drive a terminal. */
export function visible(text: string): string {
  return text.replace(UNSEEN, spelled);
}

export function spelled(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
