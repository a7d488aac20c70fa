import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DeputyError } from '../../core/errors.ts';
import type { Document } from '../../methods/panel-steps.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';

/** Documents are kept apart from the project, so that a question leaves nothing in it. Returns the summary, redacted. */
export async function saveDocument(services: Services, job: JobRecord, raw: Document): Promise<string> {
  const { name, files, facts, summary, shortfall } = await services.redact(raw);
  const folder = join(services.paths.home, 'results', job.id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const documents = Object.entries(files).map(([ending, text]) => {
    const path = join(folder, `${name}.${ending}`);
    writeFileSync(path, text);
    return path;
  });
  // The job's next run, and whoever reads it, may be on another machine.
  if (services.store.db.shared) await services.store.notes.set('document', job.id, files);
  await services.store.jobs.update(job.id, ({ errand, panel }) => {
    // An errand cannot lift another workflow's verdict on the same work.
    const stands = errand && panel?.shortfall && panel.judge !== name;
    return { documents, panel: { ...(stands ? panel : { shortfall, judge: name }), facts, documents } };
  });
  return summary;
}

export async function readDocument({ store }: Services, { id, documents }: JobRecord, ending = 'md'): Promise<string> {
  const path = documents?.find((file) => file.endsWith(`.${ending}`));
  if (!path) throw new DeputyError('not-found', `#${id} has saved no .${ending} document.`);
  const shared = (await store.notes.get('document', id))?.[ending];
  if (shared !== undefined) return shared;
  if (!existsSync(path)) throw new DeputyError('not-found', `The document of #${id}, ${path}, has been deleted.`);
  return readFileSync(path, 'utf8');
}

/** What the agent hears when a job that fell short is resumed. */
export function shortfallPrompt({ outcome }: JobRecord): string {
  return readPrompt('seats/shortfall', { verdict: [...(outcome?.panel?.facts ?? []), outcome?.report].join('\n') });
}
