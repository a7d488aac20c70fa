import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import type { z } from 'zod';
import { messageOf } from '../core/errors.ts';
import { explainIssues } from '../core/schema-issues.ts';
import { head } from '../core/text.ts';
import { keyId, signedBytes } from './bundle.ts';
import { canonical, chainHashOf, GENESIS, rootOf, sha256 } from './chain.ts';
import { type Bundle, bundleSchema, itemSchema, linkSchema } from './format.ts';

export interface Verification {
  /** `unsigned` and `unknown-key` have a whole chain, which anyone could have made. The last three are damage. */
  status: 'verified' | 'unsigned' | 'unknown-key' | 'bad-format' | 'broken-chain' | 'bad-signature';
  /** Whether the format and the chain hold, and no signature is known to be false. */
  intact: boolean;
  /** The first thing that is wrong; null if it is verified. */
  problem: string | null;
  entries: number;
  rootHash: string | null;
  /** The id of the key that signed it, where that is proven. */
  keyId: string | null;
}

type Fault = { status: Verification['status']; problem: string };

const KEY_TYPES = { ed25519: 'ed25519', 'rsa-sha256': 'rsa', 'ecdsa-p256': 'ec', 'hmac-sha256': 'none' };

/** Checks the format, then each entry in order, then the root, then the signature against the one trusted key. */
export function verifyBundle(value: unknown, trusted: KeyObject | null): Verification {
  const bundle = value as Bundle;
  const fault = formatFault(value, bundleSchema, '') ?? chainFault(bundle);
  if (fault) return { ...fault, intact: false, entries: 0, rootHash: null, keyId: null };
  const facts = { entries: bundle.items.length, rootHash: bundle.immutability_proof.root_hash };
  try {
    const signing = signingOf(bundle, trusted);
    return { keyId: null, ...signing, intact: signing.status !== 'bad-signature', ...facts };
  } catch (error) {
    return { ...unhashable('The bundle', error), intact: false, keyId: null, ...facts };
  }
}

function formatFault(value: unknown, schema: z.ZodType, where: string): Fault | null {
  if (schema.safeParse(value).success) return null;
  const { error } = schema.safeParse(value, { reportInput: true });
  error?.issues.splice(1);
  return { status: 'bad-format', problem: `${where}${error ? explainIssues(error, schema) : ''}` };
}

function chainFault({ items, immutability_proof: { hash_chain: chain, root_hash } }: Bundle): Fault | null {
  const broken = (problem: string): Fault => ({ status: 'broken-chain', problem });
  let previous: string = GENESIS;
  for (let index = 0; index < Math.max(items.length, chain.length); index++) {
    const [item, link] = [items[index], chain[index]];
    if (item === undefined) return broken(`Entry ${index} is in the chain, and missing from the items.`);
    if (link === undefined) return broken(`Entry ${index} is not in the chain: it was added, or its link dropped.`);
    const fault = formatFault(item, itemSchema, `Entry ${index}: `) ?? formatFault(link, linkSchema, `Link ${index}: `);
    if (fault) return fault;
    const name = `Entry ${index} (${head(item.content_type, 60)})`;
    if (item.sequence !== index) {
      return broken(`${name} is numbered ${item.sequence}: an entry was dropped, added or moved.`);
    }
    try {
      if (sha256(canonical(item.content)) !== item.content_hash) {
        return broken(`${name} was edited: its content does not match its hash.`);
      }
    } catch (error) {
      return unhashable(name, error);
    }
    const differs = (['sequence', 'item_id', 'content_type', 'content_hash'] as const).find((k) => item[k] !== link[k]);
    if (differs) return broken(`${name} and its link in the chain differ in "${differs}".`);
    if (link.previous_hash !== previous) return broken(`${name} does not follow from the entry before it.`);
    const entry = { sequence: index, itemId: item.item_id, contentType: item.content_type };
    previous = chainHashOf(entry, item.content_hash, previous);
    if (link.chain_hash !== previous) return broken(`${name} has a wrong chain hash.`);
  }
  return rootOf(chain) === root_hash ? null : broken('The root hash is not that of the chain: entries were changed.');
}

function signingOf(
  bundle: Bundle,
  trusted: KeyObject | null,
): Fault | Pick<Verification, 'status' | 'problem' | 'keyId'> {
  const { signatures = [] } = bundle;
  if (signatures.length === 0) {
    return { status: 'unsigned', problem: 'It is unsigned. Its chain is whole, but anyone could have written it.' };
  }
  const bytes = signedBytes(bundle);
  const signedBy = (key: KeyObject): boolean =>
    signatures.some(
      ({ algorithm, signature_value }) =>
        KEY_TYPES[algorithm] === key.asymmetricKeyType &&
        verify(algorithm === 'ed25519' ? null : 'sha256', bytes, key, Buffer.from(signature_value, 'base64')),
    );
  if (trusted && signedBy(trusted)) return { status: 'verified', problem: null, keyId: keyId(trusted) };

  const stated = statedKey(bundle);
  const claimsTrusted = trusted && signatures.some(({ public_key_id }) => public_key_id === keyId(trusted));
  if (claimsTrusted || (stated && !signedBy(stated))) {
    const problem = 'The signature does not match: the bundle was edited or re-chained after it was signed.';
    return { status: 'bad-signature', problem };
  }
  const theirs = stated ? ` (${keyId(stated)})` : '';
  const ours = trusted ? `, not by ${keyId(trusted)}` : '';
  const problem = `It is signed by an unknown key${theirs}${ours}. Get the signer's public key from them, and give it with --key.`;
  return { status: 'unknown-key', problem, keyId: stated && keyId(stated) };
}

function statedKey({ metadata }: Bundle): KeyObject | null {
  try {
    return createPublicKey(String(metadata?.public_key));
  } catch {
    return null;
  }
}

function unhashable(name: string, error: unknown): Fault {
  return { status: 'bad-format', problem: `${name} holds a value that cannot be hashed: ${messageOf(error)}.` };
}
