import type { OperationName } from '../runner/operations/table.ts';

/** All that the page may ask of the runner. */
export const PAGE_OPERATIONS = [
  'overview',
  'jobs',
  'trends',
  'show',
  'events',
  'diff',
  'evidence.status',
  'evidence.export',
  'approve',
  'deny',
  'answer',
  'reply',
  'stop',
  'resume',
  'update',
  'merge',
  'pr',
  'undo',
  'discard',
] as const satisfies OperationName[];

export type PageOperation = (typeof PAGE_OPERATIONS)[number];
