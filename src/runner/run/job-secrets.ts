import type { Leak } from '../../core/leak.ts';
import { secretsIn } from '../../evidence/redact.ts';
import type { Store } from '../../store/store.ts';
import { comparisonBase } from '../../workspace/collect.ts';
import { type PrivateValues, privateValues } from '../../workspace/secrets/private-values.ts';
import { findLeaks, type Range } from '../../workspace/secrets/scan.ts';
import { ownerGit, type Workspace } from '../../workspace/workspace.ts';
import { startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { SettingsFile } from '../settings.ts';

interface Needs {
  store: Store;
  settings: SettingsFile;
}

/** More presses than any job gets. */
const MAX_ALLOWANCES = 1000;

/** All the secrets that the job's agent was given. */
export async function valuesOf(settings: SettingsFile, job: Job, workspace: Workspace): Promise<PrivateValues> {
  const variables = Object.entries(settings.lastGood().env).flatMap(([name, value]) =>
    secretsIn({ [name]: value }).map((secret) => [secret, `$${name}`] as const),
  );
  return new Map([...variables, ...(await privateValues(workspace, startOf(job)))]);
}

/** The secrets in the range that no person has allowed. */
export async function leaksIn(
  { store, settings }: Needs,
  job: Job,
  workspace: Workspace,
  range: Range,
): Promise<Leak[]> {
  const found = await findLeaks(ownerGit(workspace, startOf(job)), range, await valuesOf(settings, job, workspace));
  if (found.length === 0) return [];
  const allowances = await store.events.latest(job.id, ['secrets.allowed'], MAX_ALLOWANCES);
  const allowed = allowances.flatMap(({ event }) => (event.type === 'secrets.allowed' ? event.leaks : []));
  return store.redact(without(found, allowed));
}

/** The same for the job's own commits, up to `head`. Undefined if there is none. */
export async function secretsInWork(
  needs: Needs,
  job: Job,
  workspace: Workspace,
  head: string,
): Promise<Leak[] | undefined> {
  const [start, { work }] = [startOf(job), job.workspace];
  if (head === start.commit) return undefined;
  if (head === work?.head && !work.secrets) return undefined;
  const there = [start.commit, await comparisonBase(workspace, start, head)];
  const leaks = await leaksIn(needs, job, workspace, { head, there });
  return leaks.length > 0 ? leaks : undefined;
}

export function without(leaks: Leak[], others: Leak[]): Leak[] {
  const objects = new Set(others.map(({ object }) => object));
  return leaks.filter(({ object }) => !objects.has(object));
}
