import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DeputyError } from '../../core/errors.ts';
import { readPrompt } from '../../process/prompt.ts';

const BEGIN = '<!-- deputy:begin: `deputy init` rewrites this section -->';
const END = '<!-- deputy:end -->';
const MARKER = /<!--\s*deputy:(begin|end)\b[^>]*-->/g;

/** Brings Deputy's section of an AGENTS.md up to date; with `add`, also where there is none. True if it has one. */
export function keepRoutingGuide(file: string, add: boolean): boolean {
  const before = textOf(file);
  const old = sectionIn(before, file);
  if (!old && !add) return false;

  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const section = `${BEGIN}\n${readPrompt('assistant')}\n${END}`.replaceAll('\n', newline);
  const gap = before === '' ? '' : newline.repeat(before.endsWith('\n') ? 1 : 2);
  const after = old ? before.slice(0, old.from) + section + before.slice(old.to) : before + gap + section + newline;
  if (after !== before) save(file, after);
  return true;
}

/** Takes the section out, with the blank line that came with it. False if there was none. */
export function removeRoutingGuide(file: string): boolean {
  const text = textOf(file);
  const section = sectionIn(text, file);
  if (!section) return false;
  const above = text.slice(0, section.from).replace(/(?<=\n)\r?\n$/, '');
  save(file, above + text.slice(section.to).replace(/^\r?\n/, ''));
  return true;
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

/** The text of a file in another encoding has lost characters, or is full of NULs, and must not replace it. */
function save(file: string, text: string): void {
  if (existsSync(file) && (!isUtf8(readFileSync(file)) || text.includes('\0'))) {
    throw new DeputyError('input', `${file} is not UTF-8 text, so it was left as it is. Save it as UTF-8.`);
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function sectionIn(text: string, file: string): { from: number; to: number } | undefined {
  const markers = [...text.matchAll(MARKER)];
  const [begin, end] = markers;
  if (!begin) return undefined;
  if (end && markers.map(([, which]) => which).join() === 'begin,end') {
    return { from: begin.index, to: end.index + end[0].length };
  }
  const line = text.slice(0, begin.index).split('\n').length;
  const fix = 'Leave one deputy:begin and one deputy:end, or neither, and run this again.';
  throw new DeputyError('input', `${file}:${line}: Deputy's markers do not pair up. ${fix}`);
}
