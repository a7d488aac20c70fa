import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import type { LoggedEvent } from '../core/events.ts';

/** What the first link of a chain has for its `previousHash`. */
export const GENESIS = 'genesis';

/** Below this, Python writes a number with an exponent and JavaScript does not, so their hashes would differ. */
const SMALLEST_PORTABLE = 1e-4;

export interface Entry {
  sequence: number;
  itemId: string;
  contentType: string;
  content: unknown;
}

/** The hash of a value's RFC 8785 form. It is the same after the value has been stored as JSON and read back. */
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

/** It throws on what RFC 8785 has no form for. */
export function canonical(value: unknown): string {
  return canonicalize(value) ?? 'null';
}

export function sha256(data: string | Uint8Array): string {
  return `sha256:${hash('sha256', data)}`;
}

/** RFC 8785 has no form for half a surrogate pair, which cutting a string can leave. */
function wellFormed(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key.toWellFormed(), field]));
}
