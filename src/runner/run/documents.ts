import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DeputyError } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Document } from '../../methods/panel-steps.ts';
import type { Store } from '../../store/store.ts';
import type { Jobs } from '../job/jobs.ts';
import type { Job } from '../job/state.ts';

/** Documents are kept apart from the project, so that a question leaves nothing in it. */
export async function saveDocument(
  { store, jobs, paths }: { store: Store; jobs: Jobs; paths: Pick<DeputyPaths, 'home'> },
  { id, run }: Job,
  raw: Document,
): Promise<void> {
  const { name, files, facts, summary, shortfall } = await store.redact(raw);
  const folder = join(paths.home, 'results', id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const documents = [];
  for (const [ending, text] of Object.entries(files)) {
    const path = join(folder, `${name}.${ending}`);
    writeFileSync(path, text);
    documents.push(path);
    // The job's next run, and whoever reads it, may be on another machine.
    if (store.db.shared) await store.artifacts.save(id, basename(path), Buffer.from(text));
  }
  const panel = { facts, documents, shortfall, judge: name };
  await jobs.apply(id, { type: 'report', run: run.number, text: summary, panel });
}

export async function readDocument({ artifacts }: Store, { id, documents }: Job, ending = 'md'): Promise<string> {
  const path = documents?.find((file) => file.endsWith(`.${ending}`));
  if (!path) throw new DeputyError('not-found', `#${id} has saved no .${ending} document.`);
  const shared = await artifacts.read(id, basename(path));
  if (shared) return shared.toString();
  if (!existsSync(path)) throw new DeputyError('not-found', `The document of #${id}, ${path}, has been deleted.`);
  return readFileSync(path, 'utf8');
}
