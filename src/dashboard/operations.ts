import type { OperationName } from '../runner/operations/table.ts';

/** What the page may read. It acts through the table of commands. */
export const PAGE_OPERATIONS = [
  'overview',
  'jobs',
  'trends',
  'show',
  'events',
  'diff',
  'checks.log',
  'evidence.status',
  'evidence.export',
] as const satisfies OperationName[];

export type PageOperation = (typeof PAGE_OPERATIONS)[number];
