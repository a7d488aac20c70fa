import type { Kysely } from 'kysely';

export async function toFormat1({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('jobs')
    .addColumn('id', 'integer', (column) => column.primaryKey())
    .addColumn('uuid', 'text', (column) => column.notNull().unique())
    .addColumn('status', 'text', (column) => column.notNull())
    .addColumn('requester', 'text', (column) => column.notNull())
    .addColumn('conversation', 'text', (column) => column.notNull())
    .addColumn('engineRun', 'text')
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('jobs_by_status').on('jobs').column('status').execute();
  for (const column of ['requester', 'conversation']) {
    await schema.createIndex(`jobs_by_${column}`).on('jobs').columns([column, 'id']).execute();
  }
  await schema
    .createTable('streams')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('length', 'integer', (column) => column.notNull())
    .addColumn('head', 'text', (column) => column.notNull())
    .addColumn('at', 'text')
    .addColumn('chat', 'text')
    .addColumn('courier', 'text')
    .addColumn('delivered', 'integer', (column) => column.notNull())
    .addColumn('noticed', 'integer', (column) => column.notNull())
    .execute();
  await schema
    .createTable('events')
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('at', 'text', (column) => column.notNull())
    .addColumn('type', 'text', (column) => column.notNull())
    .addColumn('tier', 'text')
    .addColumn('content', 'text', (column) => column.notNull())
    .addColumn('hash', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('events_key', ['stream', 'seq'])
    .execute();
  await schema.createIndex('events_by_type').on('events').columns(['type', 'at']).execute();
  await schema
    .createTable('asks')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('digest', 'text', (column) => column.notNull())
    .addColumn('state', 'text', (column) => column.notNull())
    .addColumn('created', 'text', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('asks_by_state').on('asks').columns(['state', 'stream']).execute();
  await schema
    .createTable('cursors')
    .addColumn('reader', 'text', (column) => column.notNull())
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('heldUntil', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('cursors_key', ['reader', 'stream'])
    .execute();
  await schema
    .createTable('branches')
    .addColumn('job', 'text', (column) => column.primaryKey())
    .addColumn('head', 'text', (column) => column.notNull())
    .addColumn('offered', 'text')
    .addColumn('bundle', 'text')
    .execute();
  await schema
    .createTable('spending')
    .addColumn('day', 'text', (column) => column.primaryKey())
    .addColumn('microUsd', 'bigint', (column) => column.notNull())
    .execute();
  await schema
    .createTable('notes')
    .addColumn('key', 'text', (column) => column.primaryKey())
    .addColumn('value', 'text', (column) => column.notNull())
    .execute();
}
