import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandHome } from '../../core/paths.ts';

const MENTION = /(?<!\w)@(?:"([^"\n]{1,1024})"|(\S{1,1024}))/g;

/**
 * The files that an agent would read for the `@path`s in a prompt, with no tool call. Agents differ on where such a
 * path ends, so every ending that names a real file counts.
 */
export function mentionedFiles(prompt: string, cwd: string, home: string): string[] {
  const names = [...prompt.matchAll(MENTION)].flatMap(([, quoted, bare]) => {
    const name = quoted ?? bare ?? '';
    return [...name.matchAll(/[^\w/]|\/$|$/g)].map((end) => name.slice(0, end.index));
  });
  const paths = [...new Set(names)].filter(Boolean).map((name) => resolve(cwd, expandHome(name, home)));
  return [...new Set(paths)].filter((path) => existsSync(path));
}
