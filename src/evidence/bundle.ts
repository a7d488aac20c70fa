import { createPublicKey, type KeyObject, sign } from 'node:crypto';
import type { Tier } from '../core/action.ts';
import type { DeputyEvent, LoggedEvent } from '../core/events.ts';
import { canonical, canonicalBytes, chainHashOf, entryOf, GENESIS, portable, rootOf, sha256 } from './chain.ts';
import type { Bundle } from './format.ts';

/** A signed view of the start of one stream. The same events and key always give the same bytes. */
export function bundleOf(events: LoggedEvent[], key: KeyObject): Bundle {
  const last = events.at(-1);
  if (!last) throw new Error('A bundle needs at least one event.');
  const items: Bundle['items'] = [];
  const chain: Bundle['immutability_proof']['hash_chain'] = [];
  let tier: Tier = 'L0';
  for (const logged of events) {
    const entry = entryOf(logged);
    const content = portable(entry.content) as object;
    const content_hash = sha256(canonical(content));
    const names = { sequence: entry.sequence, item_id: entry.itemId, content_type: entry.contentType, content_hash };
    const previous_hash = chain.at(-1)?.chain_hash ?? GENESIS;
    items.push({ ...names, content });
    chain.push({ ...names, previous_hash, chain_hash: chainHashOf(entry, content_hash, previous_hash) });
    if (logged.event.type === 'action.judged' && logged.event.tier > tier) tier = logged.event.tier;
  }
  const root_hash = rootOf(chain);
  const unsigned: Bundle = {
    bundle_id: uuidFrom(root_hash),
    version: '0.2.0',
    created_at: last.at,
    artifact_id: last.stream,
    risk_tier: tier,
    // The key lets anyone tell an edited bundle from a stranger's. It is never a reason to trust one.
    metadata: { producer: 'deputy', public_key: publicPem(key) },
    items,
    immutability_proof: { hash_chain: chain, root_hash },
  };
  const signature = {
    signature_id: 'deputy',
    algorithm: 'ed25519',
    signer_id: 'deputy',
    public_key_id: keyId(key),
    signature_value: sign(null, signedBytes(unsigned), key).toString('base64'),
    signed_at: last.at,
  } as const;
  return { ...unsigned, signatures: [signature] };
}

export function signedBytes({ signatures: _, ...rest }: Bundle): Buffer {
  return canonicalBytes(rest);
}

export function publicPem(key: KeyObject): string {
  return (key.type === 'public' ? key : createPublicKey(key)).export({ type: 'spki', format: 'pem' }).toString();
}

/** A short name for a key, the same for both of its halves. */
export function keyId(key: KeyObject): string {
  return sha256(publicPem(key)).slice('sha256:'.length).slice(0, 16);
}

/** Deputy's events in a bundle, oldest first. Another producer's bundle has none. */
export function eventsIn({ items }: Bundle): (DeputyEvent & { at: string; sequence: number })[] {
  return items
    .filter(({ content_type, content }) => content_type.startsWith('deputy/') && content !== null)
    .map(({ content, sequence }) => ({ ...(content as DeputyEvent & { at: string }), sequence }));
}

/** Version 8 is the kind of UUID that is made from a hash of one's own. */
function uuidFrom(hash: string): string {
  return hash.replace(/^sha256:(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
