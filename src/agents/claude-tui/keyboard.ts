import { stripVTControlCharacters } from 'node:util';
import { readPrompt } from '../../process/prompt.ts';

/** The rule above the input box, then its prompt sign. A dialog takes the box's place. */
const INPUT_BOX = /^─{20,}.*\n❯(?:\s|$)/m;
const DIALOG = /\b(?:Enter to (?:confirm|select|continue)|Esc to (?:cancel|exit|go back))\b|^\s*❯ \d+\. /im;

export function showsInputBox(screen: string): boolean {
  return INPUT_BOX.test(screen);
}

export function showsDialog(screen: string): boolean {
  return !showsInputBox(screen) && DIALOG.test(screen);
}

/**
 * A prompt as the pastes that enter it. At a keyboard, "!" runs a shell past the gate, "/" reaches the program's own
 * commands and an escape code ends the paste. So only one of `commands` may lead, and all else stays text.
 */
export function pastesFor(prompt: string, commands: string[], verbatim = false): string[] {
  const plain = stripVTControlCharacters(prompt)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim();
  // Claude Code reads a file only for an "@" that follows a space.
  const text = verbatim ? plain.replace(/(?<!\w)@/g, '\\@') : plain;
  const [, name = '', rest = ''] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  // The space at the end closes the menu of completions, and keeps a backslash from taking the Enter.
  if (commands.includes(name)) return [`/${name} `, ...(rest ? [`${rest} `] : [])];
  const isProse = /^[\p{L}\p{N}]/u.test(text) && !/^(?:exit|quit)$/i.test(text);
  return [`${isProse ? text : readPrompt('typed', { text })} `];
}
