import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { DeputyError } from '../core/errors.ts';

/** Encrypted text. */
export type Sealed = string & { readonly sealed: unique symbol };

export const VAULT_KEY_BYTES = 32;

const PREFIX = 'sealed:';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * People paste secrets into tasks and answers, and the agent needs their words exactly. Those are stored sealed under a
 * key that is not in the database; everything that is stored readable is redacted.
 */
export class Vault {
  readonly #key: Buffer;

  constructor(key: Buffer) {
    this.#key = key;
  }

  seal(text: string): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return `${PREFIX}${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64')}` as Sealed;
  }

  open(sealed: Sealed): string {
    const text = this.tryOpen(sealed);
    if (text !== undefined) return text;
    const fix = 'Put that key back to go on with this job, or start a new one.';
    throw new DeputyError('conflict', `This job's words were sealed under an earlier state/vault.key. ${fix}`);
  }

  /** Undefined if it was sealed under another key. */
  tryOpen(sealed: Sealed): string | undefined {
    const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** The stored text, with all that this vault has sealed in it sealed by `other` instead. */
  handOver(stored: string, other: Vault): string {
    return stored.replace(new RegExp(`${PREFIX}[\\w+/=]+`, 'g'), (found) => {
      const text = this.tryOpen(found as Sealed);
      return text === undefined ? found : other.seal(text);
    });
  }
}
