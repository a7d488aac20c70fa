import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { digest, GENESIS, linkFor } from './chain.ts';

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
