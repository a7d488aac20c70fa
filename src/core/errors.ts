export type ErrorCode =
  /** The configuration is missing or wrong. */
  | 'config'
  /** The request itself is wrong: empty, too large, ambiguous. */
  | 'input'
  /** The caller, or the path, is not allowed. */
  | 'refused'
  | 'not-found'
  /** The request is fine, but the present state of a job or repository rules it out. */
  | 'conflict'
  /** Something that Deputy needs is absent or down. */
  | 'unavailable'
  /** A fault in Deputy. */
  | 'internal';

/** A failure that a person can act on. The message names the cause and the fix, and is shown as it is. */
export class DeputyError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'DeputyError';
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
