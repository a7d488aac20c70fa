import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Picture, pictureOf } from '../../core/files.ts';
import { readPrompt } from '../../process/prompt.ts';
import { replaceFileSync } from '../../process/replace-file.ts';
import { profileFolder } from '../../project/profile.ts';
import { savedFiles } from '../../store/job-files.ts';
import type { Store } from '../../store/store.ts';
import type { Job, Request } from '../job/state.ts';
import type { Workspaces } from './workspaces.ts';

/**
 * Lays out the files of the job's task where its agent can read them and cannot write, outside the clone.
 * `isNews` tells the requests whose pictures go with this turn's prompt.
 */
export async function laySentFiles(
  { store, workspaces }: { store: Store; workspaces: Workspaces },
  job: Job,
  isNews: (request: Request) => boolean,
): Promise<{ briefing: string; pictures: Picture[] }> {
  const requests = job.requests.filter(({ task }) => task === job.task);
  const namesOf = (some: Request[]): string[] => [...new Set(some.flatMap(({ files = [] }) => files))];
  const folder = join(profileFolder(workspaces.of(job)), 'sent');
  const names = namesOf(requests);
  const missing = names.filter((name) => !existsSync(join(folder, name)));
  for (const { name, content } of await savedFiles(store, job.id, missing)) {
    replaceFileSync(join(folder, name), Buffer.from(content, 'base64'));
  }
  const news = await savedFiles(store, job.id, namesOf(requests.filter(isNews)));
  const paths = names.map((name) => `- ${join(folder, name)}`).join('\n');
  return {
    briefing: paths && readPrompt('sent-files', { paths }),
    pictures: news.flatMap(({ content }) => pictureOf(content) ?? []),
  };
}
