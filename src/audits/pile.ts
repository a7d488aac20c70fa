import { dataBlock, head } from '../core/text.ts';
import type { Passage } from './passages.ts';
import { isCitable, type Tree } from './tree.ts';

/** With the question and the answer so far, this fits the largest context that is asked of a local model. */
export const CALL_BYTES = 16_000;

export interface Excerpt extends Pick<Passage, 'file' | 'line' | 'from'> {
  /** Redacted. */
  lines: string[];
  /** How much of the file they show. */
  bytes: number;
}

type Unread = Passage & { maxBytes?: number };

const LINE_LENGTH = 1000;
/** Of a file's name, a line's number and the punctuation around them. */
const OVERHEAD = { excerpt: 40, line: 12 };

/** The passages that wait to be read. No line is handed out twice, and none of a file that the gate protects. */
export class Pile {
  readonly #tree: Tree;
  readonly #unread: Unread[] = [];
  readonly #taken = new Map<string, { from: number; to: number }[]>();

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  putOnTop(passages: Unread[]): void {
    this.#unread.unshift(...passages);
  }

  /** As much from the top as one call holds. */
  async take(): Promise<Excerpt[]> {
    const batch: Excerpt[] = [];
    let room = CALL_BYTES;
    for (let passage = this.#unread.shift(); passage; passage = this.#unread.shift()) {
      const { file, maxBytes = Infinity } = passage;
      const { from, to } = this.#untaken(passage);
      if (from > to || !isCitable(file) || !this.#tree.mayRead(file)) continue;
      const end = Math.min(to, from + CALL_BYTES);
      const raw = await this.#tree.read(file, from, end, Math.min(maxBytes, CALL_BYTES));
      // As one text, since a private key is known by the line that it starts with.
      const masked = raw.length > 0 ? (await this.#tree.redact(raw.join('\n'))).split('\n') : [];
      const excerpt: Excerpt = { file, from, line: Math.max(from, passage.line), lines: [], bytes: 0 };
      room -= Buffer.byteLength(file) + OVERHEAD.excerpt;
      for (const [index, whole] of masked.entries()) {
        const text = head(whole, LINE_LENGTH);
        room -= Buffer.byteLength(dataBlock(text)) - dataBlock('').length + OVERHEAD.line;
        if (room < 0) break;
        excerpt.lines.push(text);
        excerpt.bytes += Buffer.byteLength(text === whole ? (raw[index] ?? '') : text) + 1;
      }
      const next = from + excerpt.lines.length;
      if (next > from) {
        batch.push(excerpt);
        this.#taken.set(file, [...(this.#taken.get(file) ?? []), { from, to: next - 1 }]);
      }
      const wasCut = next - from < masked.length || Buffer.byteLength(raw.join('\n')) >= CALL_BYTES;
      if (wasCut && excerpt.bytes < maxBytes) {
        this.#unread.unshift({ ...passage, from: next, to, maxBytes: maxBytes - excerpt.bytes });
      }
      if (room < 0 && batch.length > 0) break;
      if (batch.length === 0) room = CALL_BYTES;
    }
    return batch;
  }

  /** The first stretch of the passage that has not been handed out. */
  #untaken({ file, from, to }: Passage): { from: number; to: number } {
    for (const taken of (this.#taken.get(file) ?? []).toSorted((a, b) => a.from - b.from)) {
      if (taken.from > from) return { from, to: Math.min(to, taken.from - 1) };
      from = Math.max(from, taken.to + 1);
    }
    return { from, to };
  }
}
