/** A secret in a commit. It says where, and never holds the secret itself. */
export interface Leak {
  commit: string;
  /** Null for the commit's message. */
  path: string | null;
  /** `token`: a known format. `value`: from one of the owner's private files, or from the environment. */
  kind: 'token' | 'private-key' | 'value';
  /** Where a value is from, such as "STRIPE_KEY in .env". */
  source?: string;
}
