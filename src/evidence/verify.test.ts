import { generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { bundleOf, publicPem } from './bundle.ts';
import { canonical, chainHashOf, GENESIS, rootOf, sha256 } from './chain.ts';
import { verifyBundle } from './verify.ts';

const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const stranger = generateKeyPairSync('ed25519');

function bundleSaying(texts, key = privateKey) {
  const at = '2026-01-01T00:00:00.000Z';
  const events = texts.map((text, seq) => ({ stream: '1', seq, at, event: { type: 'agent.said', text } }));
  return JSON.parse(JSON.stringify(bundleOf(events, key)));
}

/** What someone does who knows the format and lacks the key. */
function rechain(bundle) {
  let previous_hash = GENESIS;
  const hash_chain = bundle.items.map((item, sequence) => {
    Object.assign(item, { sequence, content_hash: sha256(canonical(item.content)) });
    const { content: _, ...names } = item;
    const entry = { sequence, itemId: item.item_id, contentType: item.content_type };
    const link = { ...names, previous_hash, chain_hash: chainHashOf(entry, item.content_hash, previous_hash) };
    previous_hash = link.chain_hash;
    return link;
  });
  bundle.immutability_proof = { hash_chain, root_hash: rootOf(hash_chain) };
}

const texts = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constant('half \ud83d')), { minLength: 2 });

const TAMPERINGS = {
  edited: (list, at) => Object.assign(list[at], { content: { ...list[at].content, text: null } }),
  dropped: (list, at) => list.splice(at, 1),
  doubled: (list, at) => list.splice(at, 0, structuredClone(list[at])),
  reordered: (list, at) => list.splice((at + 1) % list.length, 0, ...list.splice(at, 1)),
};

test('a bundle verifies after it has been written and read, whatever its text', async () => {
  await fc.assert(fc.property(texts, (said) => verifyBundle(bundleSaying(said), publicKey).status === 'verified'));
});

test.each(Object.keys(TAMPERINGS))('an entry that was %s fails, re-chained or not', async (name) => {
  await fc.assert(
    fc.property(texts, fc.nat(), (said, pick) => {
      const bundle = bundleSaying(said);
      const at = pick % said.length;
      TAMPERINGS[name](bundle.items, at);
      const first = name === 'doubled' ? at + 1 : name === 'reordered' && at === said.length - 1 ? 0 : at;
      const problem = expect.stringMatching(`^Entry ${first} `);
      expect(verifyBundle(bundle, publicKey)).toMatchObject({ status: 'broken-chain', problem });
      rechain(bundle);
      expect(verifyBundle(bundle, publicKey)).toMatchObject({ status: 'bad-signature', intact: false });
      expect(verifyBundle(bundle, null)).toMatchObject({ status: 'bad-signature' });
    }),
  );
});

test('no value outside the signature can be replaced by any other', async () => {
  const pathsIn = (value, path = []) =>
    value instanceof Object
      ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
      : [];
  const paths = pathsIn(bundleSaying(['a', 'b'])).filter(([top]) => top !== 'signatures');
  await fc.assert(
    fc.property(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
      const bundle = bundleSaying(['a', 'b']);
      const parent = path.slice(0, -1).reduce((inner, key) => inner[key], bundle);
      fc.pre(JSON.stringify(parent[path.at(-1)]) !== JSON.stringify(value));
      parent[path.at(-1)] = value;
      return verifyBundle(bundle, publicKey).status !== 'verified';
    }),
    { numRuns: 400 },
  );
});

test('unsigned, and signed by an unknown key, are said to be just that', () => {
  const { signatures: _, ...unsigned } = bundleSaying(['a']);
  expect(verifyBundle(unsigned, publicKey)).toMatchObject({ status: 'unsigned', intact: true });
  const theirs = bundleSaying(['a'], stranger.privateKey);
  expect(verifyBundle(theirs, publicKey)).toMatchObject({
    status: 'unknown-key',
    problem: expect.stringContaining('--key'),
  });
  expect(verifyBundle(theirs, stranger.publicKey).status).toBe('verified');
  theirs.metadata.public_key = publicPem(publicKey);
  expect(verifyBundle(theirs, publicKey).status).toBe('bad-signature');
});
