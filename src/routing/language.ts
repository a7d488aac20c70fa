import type { Language } from '../core/route.ts';

/** Code, quotations, paths and addresses, which say nothing of the writer's language. */
const NOT_PROSE = /```[^`]*```|`[^`]*`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」/g;
const ENGLISH_WORD = /(?<![\w./-])[a-z]{2,}(?![\w/-]|\.\w)/gi;

/** The language that a text is written in; undefined if it has no words of either. */
export function languageOf(text: string): Language | undefined {
  return languageOfProse(text.replace(NOT_PROSE, ' ')) ?? languageOfProse(text);
}

function languageOfProse(text: string): Language | undefined {
  // Japanese shares the characters, but not the cards.
  const han = /[\u3040-\u30ff]/.test(text) ? 0 : (text.match(/\p{Script=Han}/gu)?.length ?? 0);
  const english = text.match(ENGLISH_WORD)?.length ?? 0;
  // Chinese borrows English terms freely, and English seldom borrows more than a name.
  if (han > 0 && (han >= english || /^\s*\p{Script=Han}{2}/u.test(text))) return 'zh';
  return english > 0 ? 'en' : undefined;
}
