import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const PROMPTS_FOLDER = fileURLToPath(new URL('../../prompts', import.meta.url));

/** The shipped `prompts/<name>.md` with each `{{key}}` filled in. One pass, so a value is never itself expanded. */
export function readPrompt(name: string, values: Record<string, string> = {}): string {
  return readFileSync(`${PROMPTS_FOLDER}/${name}.md`, 'utf8')
    .trim()
    .replace(/\{\{(\w+)\}\}/g, (slot, key: string) => values[key] ?? slot);
}
