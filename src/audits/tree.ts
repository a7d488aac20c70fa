import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Citation } from '../core/audit.ts';
import { head } from '../core/text.ts';
import type { Redactor } from '../evidence/redact.ts';
import { fileDigest } from './citations.ts';
import { ripgrep } from './ripgrep.ts';

export interface TreeAccess {
  /** Whether the gate would let an agent read this absolute path without asking. */
  mayRead(path: string): boolean;
  redact: Redactor;
  signal: AbortSignal;
}

/** They come last, so that no scope brings them back. */
const NEVER = ['!.git', '!node_modules'];
/** A line is cut twice: far out before it is redacted, so that no half of a secret is left in what is shown. */
const COLUMNS = ['--max-columns=4000', '--max-columns-preview'];
const QUOTED_LENGTH = 240;

/** A folder or one file under audit. Links are never followed, so nothing outside it is read. */
export class Tree {
  readonly root: string;
  readonly redact: Redactor;
  readonly #access: TreeAccess;
  readonly #target: string;
  readonly #digests = new Map<string, Promise<string>>();

  constructor(path: string, access: TreeAccess) {
    const isFolder = statSync(path).isDirectory();
    this.root = isFolder ? path : dirname(path);
    this.#target = isFolder ? './' : `./${basename(path)}`;
    this.#access = access;
    this.redact = access.redact;
  }

  mayRead(file: string): boolean {
    return this.#access.mayRead(join(this.root, file));
  }

  globs(scope: string[], exclude: string[]): string[] {
    const plain = (glob: string): string => glob.replace(/^\.\//, '').replace(/\/$/, '');
    const isFolder = (glob: string) => statSync(join(this.root, glob), { throwIfNoEntry: false })?.isDirectory();
    const wanted = scope.map(plain).map((glob) => (isFolder(glob) ? join(glob, '**') : glob));
    return [...wanted, ...exclude.map((glob) => `!${plain(glob)}`), ...NEVER];
  }

  eachFile(globs: string[], take: (file: string) => void): Promise<void> {
    const run = { cwd: this.root, signal: this.#access.signal, separator: '\0' as const };
    return ripgrep(['--files', ...globs.map((glob) => `--glob=${glob}`), this.#target], run, (path) =>
      take(path.slice(2)),
    );
  }

  /** Each match, without regard to case. The matches of one file come together and in order. */
  eachMatch(
    { patterns, globs, flags }: { patterns: string[]; globs: string[]; flags: string[] },
    take: (file: string, line: number, text: string) => void,
  ): Promise<void> {
    const wanted = [...patterns.map((one) => `--regexp=${one}`), ...globs.map((glob) => `--glob=${glob}`)];
    return this.#lines(['--ignore-case', ...flags, ...wanted, this.#target], take);
  }

  /** Lines `from` to `to`, counted from 1, until they pass `maxBytes`. A binary file has none. */
  async read(file: string, from: number, to: number, maxBytes: number): Promise<string[]> {
    const lines: string[] = [];
    let bytes = 0;
    await this.#lines([`--max-count=${to}`, '--regexp=', `./${file}`], (_, line, text) => {
      if (line < from || bytes > maxBytes) return;
      bytes += Buffer.byteLength(text) + 1;
      lines.push(text.replace(/\r$/, ''));
    });
    return lines;
  }

  async cite(file: string, line: number, text?: string): Promise<Citation> {
    const digest = this.#digests.get(file) ?? fileDigest(join(this.root, file));
    this.#digests.set(file, digest);
    const quoted = text !== undefined && { text: head(await this.redact(text.trim()), QUOTED_LENGTH) };
    return { file, line, digest: await digest, ...quoted };
  }

  #lines(args: string[], take: (file: string, line: number, text: string) => void): Promise<void> {
    const run = { cwd: this.root, signal: this.#access.signal };
    return ripgrep(['--line-number', '--with-filename', ...COLUMNS, ...args], run, (record) => {
      const name = record.indexOf('\0');
      // Anything else is ripgrep's note on a binary file, or the end of a name with a line break in it.
      if (name < 0 || !record.startsWith('./')) return;
      const colon = record.indexOf(':', name);
      take(record.slice(2, name), Number(record.slice(name + 1, colon)), record.slice(colon + 1));
    });
  }
}

/** A name with a line break, or that is not UTF-8, cannot be cited. */
export function isCitable(file: string): boolean {
  return !/[\n\uFFFD]/.test(file);
}
