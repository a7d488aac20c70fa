import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** What the first link of a chain has for its `previousHash`. */
export const GENESIS = 'genesis';

interface Item {
  sequence: number;
  itemId: string;
  contentType: string;
  content: unknown;
  previousHash: string;
}

/** The hash of a value's RFC 8785 form. It is the same after the value has been stored as JSON and read back. */
export function digest(value: unknown): string {
  return sha256(canonicalize(JSON.parse(JSON.stringify(value) ?? 'null', wellFormed)) ?? 'null');
}

/** One link, as version 0.2.0 of the GuardSpine bundle format defines it. */
export function linkFor(item: Item): { contentHash: string; chainHash: string } {
  const contentHash = digest(item.content);
  const chainHash = sha256([item.sequence, item.itemId, item.contentType, contentHash, item.previousHash].join('|'));
  return { contentHash, chainHash };
}

function sha256(text: string): string {
  return `sha256:${createHash('sha256').update(text).digest('hex')}`;
}

/** RFC 8785 has no form for half a surrogate pair, which cutting a string can leave. */
function wellFormed(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key.toWellFormed(), field]));
}
