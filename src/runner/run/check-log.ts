import { appendFileSync, createReadStream, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Store } from '../../store/store.ts';
import type { Sealed, Vault } from '../../store/vault.ts';

const PAGE_LENGTH = 256_000;
/** Only a check that prints in a loop gets here. */
const LONGEST_LOG = 500_000_000;

export function checkLogFile(paths: DeputyPaths, jobUuid: string): string {
  return join(paths.state, 'transcripts', `${jobUuid}.checks`);
}

/** All that a job's checks print, a page to a line. It is sealed, as redacting it all would slow the checks down. */
export class CheckLog {
  readonly #file: string;
  readonly #vault: Vault;
  #page = '';
  #length = 0;

  constructor(file: string, vault: Vault) {
    this.#file = file;
    this.#vault = vault;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, '', { mode: 0o600 });
  }

  add(text: string): void {
    if (this.#length > LONGEST_LOG) return;
    this.#length += text.length;
    this.#page += this.#length > LONGEST_LOG ? '\n[The log ends here: it is too long.]\n' : text;
    if (this.#page.length < PAGE_LENGTH) return;
    // A secret that was cut in two would pass the redactor.
    const key = this.#page.lastIndexOf('-----BEGIN');
    const isInKey = key > this.#page.length - 10_000;
    this.#write(isInKey ? key : this.#page.lastIndexOf('\n') + 1 || this.#page.length);
  }

  [Symbol.dispose](): void {
    this.#write(this.#page.length);
  }

  #write(length: number): void {
    const page = this.#page.slice(0, length);
    this.#page = this.#page.slice(length);
    try {
      if (page) appendFileSync(this.#file, `${this.#vault.seal(page)}\n`);
    } catch {
      // The disk is full, which the step finds out for itself. This is called from a stream's listener.
    }
  }
}

/** The page that starts at byte `from`, redacted, and where the next one does. `next` is null past the end. */
export async function checkLogPage(
  { vault, redact }: Pick<Store, 'vault' | 'redact'>,
  file: string,
  from: number,
): Promise<{ text: string; next: number | null }> {
  if (!existsSync(file)) return { text: '', next: null };
  let line = '';
  for await (const chunk of createReadStream(file, { start: from, encoding: 'utf8' })) {
    const end = chunk.indexOf('\n');
    line += end < 0 ? chunk : chunk.slice(0, end);
    if (end >= 0) break;
  }
  const text = stripVTControlCharacters(vault.tryOpen(line as Sealed) ?? '');
  return { text: await redact(text), next: line ? from + line.length + 1 : null };
}
