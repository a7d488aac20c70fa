import type { ErrorCode } from './errors.ts';

/** Room for the largest action that the gate reads, JSON-escaped and sent twice over. */
export const MAX_REQUEST_BYTES = 32 * 1024 * 1024;

/** What the runner answers on its socket, and on its standard output once it has started or failed to. */
export type Reply =
  | { result: unknown }
  | { error: { code: ErrorCode; message: string } }
  /** Nothing was done. The call should go to the next runner. */
  | { restarting: true };
