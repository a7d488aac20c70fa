import { hash } from 'node:crypto';
import type { LoggedEvent } from '../core/events.ts';

/** What the first link of a chain has for its `previousHash`. */
export const GENESIS = 'genesis';

/** Below this, Python writes a number with an exponent and JavaScript does not, so their hashes would differ. */
const SMALLEST_PORTABLE = 1e-4;
const PIECE_LENGTH = 16_000;

export interface Entry {
  sequence: number;
  itemId: string;
  contentType: string;
  content: unknown;
}

/** The hash of a value's canonical form. It is the same after the value has been stored as JSON and read back. */
export function digest(value: unknown): string {
  return sha256(canonical(JSON.parse(JSON.stringify(value) ?? 'null', wellFormed)));
}

/** One link, as version 0.2.0 of the GuardSpine bundle format defines it. */
export function linkFor(item: Entry & { previousHash: string }): { contentHash: string; chainHash: string } {
  const contentHash = digest(item.content);
  return { contentHash, chainHash: chainHashOf(item, contentHash, item.previousHash) };
}

export function chainHashOf(item: Omit<Entry, 'content'>, contentHash: string, previousHash: string): string {
  return sha256([item.sequence, item.itemId, item.contentType, contentHash, previousHash].join('|'));
}

export function rootOf(chain: { chain_hash: string }[]): string {
  return sha256(chain.map((link) => link.chain_hash).join(''));
}

/** An event as the chain holds it. */
export function entryOf({ stream, seq, at, event }: LoggedEvent): Entry {
  return { sequence: seq, itemId: `${stream}/${seq}`, contentType: `deputy/${event.type}`, content: { at, ...event } };
}

/** A copy that every verifier of the format hashes alike. */
export function portable<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (key, field) =>
    typeof field === 'number' && Math.abs(field) < SMALLEST_PORTABLE ? 0 : wellFormed(key, field),
  ) as T;
}

/**
 * A JSON value's one spelling. It is RFC 8785's but for two rules of the bundle format, which no library of that RFC
 * has: keys go in code point order, and an integer too large to be exact is an error.
 */
export function canonical(value: unknown): string {
  let text = '';
  spell(value, (more) => {
    text += more;
  });
  return text;
}

/** The same as bytes. It is made in pieces, since one huge text would keep the garbage collector busy. */
export function canonicalBytes(value: unknown): Buffer {
  const pieces: Buffer[] = [];
  let text = '';
  const put = (more: string): void => {
    text += more;
    if (text.length < PIECE_LENGTH) return;
    pieces.push(Buffer.from(text));
    text = '';
  };
  spell(value, put);
  return Buffer.concat([...pieces, Buffer.from(text)]);
}

function spell(value: unknown, put: (text: string) => void): void {
  if (isInexact(value)) throw new Error(`${value} is not a safe integer`);
  if (typeof value === 'string' && !value.isWellFormed()) throw new Error('a text has half a surrogate pair');
  if (value === null || typeof value !== 'object') {
    put(JSON.stringify(value));
  } else if (Array.isArray(value)) {
    put('[');
    for (const [index, item] of value.entries()) {
      if (index > 0) put(',');
      spell(item, put);
    }
    put(']');
  } else {
    const fields = Object.entries(value).sort(([a], [b]) => byCodePoint(a, b));
    put('{');
    for (const [index, [key, field]] of fields.entries()) {
      if (index > 0) put(',');
      spell(key, put);
      put(':');
      spell(field, put);
    }
    put('}');
  }
}

export function sha256(data: string | Uint8Array): string {
  return `sha256:${hash('sha256', data)}`;
}

function byCodePoint(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

function isInexact(value: unknown): boolean {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** Mends what has no canonical form, such as the half of a surrogate pair that cutting a string can leave. */
function wellFormed(_key: string, value: unknown): unknown {
  if (isInexact(value)) return String(value);
  if (typeof value === 'string') return value.toWellFormed();
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key.toWellFormed(), field]));
}
