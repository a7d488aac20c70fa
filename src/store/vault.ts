import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

/** Encrypted text. */
export type Sealed = string & { readonly sealed: unique symbol };

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * People paste secrets into tasks and answers, and the agent needs their words exactly. Those are stored sealed under a
 * key that is not in the database; everything that is stored readable is redacted.
 */
export class Vault {
  readonly #key: Buffer;

  constructor(keyFile: string) {
    if (!existsSync(keyFile)) {
      writeFileSync(`${keyFile}.new`, randomBytes(32), { mode: 0o600, flush: true });
      renameSync(`${keyFile}.new`, keyFile);
    }
    this.#key = readFileSync(keyFile);
  }

  seal(text: string): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64') as Sealed;
  }

  open(sealed: Sealed): string {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }
}
