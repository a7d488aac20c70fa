import { z } from 'zod';
import { TIERS } from '../core/action.ts';

/** Room for about 200,000 entries, and half of what Node can hold in one string. */
export const MAX_BUNDLE_MB = 256;

const hash = z.string().regex(/^sha256:[a-f0-9]{64}$/, 'expected "sha256:" and 64 hex digits');
const count = z.int().min(0);
const time = z.iso.datetime({ offset: true });
const names = { sequence: count, item_id: z.string(), content_type: z.string(), content_hash: hash };

export const itemSchema = z.object({
  ...names,
  content: z.custom<object | null>((content) => typeof content === 'object', 'it must be an object, a list or null.'),
});

export const linkSchema = z.object({ ...names, previous_hash: z.string(), chain_hash: hash });

const signatureSchema = z.object({
  signature_id: z.string(),
  algorithm: z.enum(['ed25519', 'rsa-sha256', 'ecdsa-p256', 'hmac-sha256']),
  signer_id: z.string(),
  signature_value: z.base64(),
  signed_at: time,
  public_key_id: z.string().optional(),
});

/** Other producers of the format describe their redaction with this. */
const sanitizationSchema = z.object({
  engine_name: z.string(),
  engine_version: z.string(),
  method: z.enum(['deterministic_hmac', 'provider_native', 'entropy+hmac']),
  token_format: z.literal('[HIDDEN:<id>]'),
  salt_fingerprint: z.string().regex(/^sha256:[a-f0-9]{8,64}$/),
  redaction_count: count,
  redactions_by_type: z.record(z.string(), count),
  status: z.enum(['sanitized', 'none', 'partial', 'error']),
});

/** The long lists are checked entry by entry, so that the first fault ends the work. */
const list = <T>() => z.custom<T[]>((value) => Array.isArray(value) && value.length > 0, 'it must list an entry.');

export const bundleSchema = z.object({
  bundle_id: z.guid(),
  version: z.enum(['0.2.0', '0.2.1']),
  created_at: time,
  artifact_id: z.string().optional(),
  risk_tier: z.enum(TIERS).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  sanitization: sanitizationSchema.optional(),
  items: list<z.infer<typeof itemSchema>>(),
  immutability_proof: z.object({ hash_chain: list<z.infer<typeof linkSchema>>(), root_hash: hash }),
  signatures: z.array(signatureSchema).max(16).optional(),
});

/** A GuardSpine evidence bundle. */
export type Bundle = z.infer<typeof bundleSchema>;
