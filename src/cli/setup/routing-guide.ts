import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DeputyError } from '../../core/errors.ts';
import { readPrompt } from '../../process/prompt.ts';

const BEGIN = '<!-- deputy:begin: `deputy init` rewrites this section -->';
const END = '<!-- deputy:end -->';
const MARKER = /<!--\s*deputy:(begin|end)\b[^>]*-->/g;

/** Brings Deputy's section of an AGENTS.md up to date; with `add`, also where there is none. True if it has one. */
export function keepRoutingGuide(file: string, add: boolean): boolean {
  // Read byte for byte, so that the rest of the file comes back exactly as it was saved.
  const before = existsSync(file) ? readFileSync(file, 'latin1') : '';
  const markers = [...before.matchAll(MARKER)];
  const [begin, end] = markers;
  if (!begin && !add) return false;
  if (before.includes('\0')) throw new DeputyError('input', `${file} is not UTF-8 text. Save it as UTF-8.`);
  if (begin && markers.map(([, which]) => which).join() !== 'begin,end') {
    const line = before.slice(0, begin.index).split('\n').length;
    const fix = 'Leave one deputy:begin and one deputy:end, or neither, and run `deputy init` again.';
    throw new DeputyError('input', `${file}:${line}: Deputy's markers do not pair up. ${fix}`);
  }

  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const section = Buffer.from(`${BEGIN}\n${readPrompt('assistant')}\n${END}`.replaceAll('\n', newline)).toString(
    'latin1',
  );
  const gap = before === '' ? '' : newline.repeat(before.endsWith('\n') ? 1 : 2);
  const after =
    begin && end
      ? before.slice(0, begin.index) + section + before.slice(end.index + end[0].length)
      : before + gap + section + newline;
  mkdirSync(dirname(file), { recursive: true });
  if (after !== before) writeFileSync(file, after, 'latin1');
  return true;
}
