import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { canonical, canonicalBytes, digest, GENESIS, linkFor, portable } from './chain.ts';

const hash = (text: string) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

test('a digest is of the canonical form, whatever the order of keys', () => {
  expect(digest({ b: [1.0, 'é'], gone: undefined, a: null })).toBe(hash('{"a":null,"b":[1,"é"]}'));
});

test('text that was cut inside an emoji still has a digest', () => {
  expect(digest({ '\ud83d': 'a\ud83d' })).toBe(hash('{"\ufffd":"a\ufffd"}'));
});

test('a link follows the GuardSpine format', () => {
  const contentHash = hash('{"a":1}');
  expect(linkFor({ sequence: 0, itemId: 'i', contentType: 't', content: { a: 1 }, previousHash: GENESIS })).toEqual({
    contentHash,
    chainHash: hash(`0|i|t|${contentHash}|genesis`),
  });
});

test('keys go in code point order, and an inexact integer is refused in a bundle but kept as text in the log', () => {
  expect(canonical({ '😀': 1, '～': 2, b: [3e-7, -0], 10: null, 9: 'é' })).toBe(
    '{"10":null,"9":"é","b":[3e-7,0],"～":2,"😀":1}',
  );
  expect(() => canonical([2 ** 53])).toThrow('safe integer');
  expect(canonical(portable([2 ** 53]))).toBe('["9007199254740992"]');
});

test('the bytes of a value that takes many pieces are those of its text', () => {
  const value = { items: Array.from({ length: 5000 }, (_, at) => ({ a: [at, {}], b: '😀é' })) };
  expect(canonicalBytes(value).toString()).toBe(JSON.stringify(value));
});
