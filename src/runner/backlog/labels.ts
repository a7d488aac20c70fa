import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError, messageOf } from '../../core/errors.ts';
import { type Caller, LOCAL } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import type { Forges } from '../../forge/forges.ts';
import { hostingOf } from '../../forge/hosting.ts';
import { taskOf } from '../job/parts.ts';
import type { Log } from '../log.ts';
import { listProjects, projectSettings } from '../projects.ts';
import { queueTask } from '../requests/acceptance.ts';
import { type AdmissionNeeds, admit } from '../requests/admission.ts';
import { gitFor } from '../requests/origin.ts';

type Needs = AdmissionNeeds & { forges: Forges; log: Log };

const SEARCHED_JOBS = 200;

/** Makes a job of each open issue that someone with write access has given its project's `issueLabel`. */
export async function keepTakingIssues(needs: Needs, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await takeLabelledIssues(needs).catch(console.error);
    await sleep(needs.settings.lastGood().config.jobs.pollSeconds * 1000);
  }
}

async function takeLabelledIssues(needs: Needs): Promise<void> {
  const { config } = needs.settings.lastGood();
  if (!Object.values(config.projects).some(({ issueLabel }) => issueLabel)) return;
  for (const project of listProjects(config)) {
    const { issueLabel } = projectSettings(config, project);
    if (!issueLabel) continue;
    // A host that is down costs only time: the next look finds the same issues.
    await takeFrom(needs, project, issueLabel).catch((error) =>
      needs.log('warning', messageOf(error), { project: project.name, issueLabel }),
    );
  }
}

async function takeFrom(needs: Needs, project: Project, label: string): Promise<void> {
  const { db, labelledIssues } = needs.store;
  const git = await gitFor(project);
  if (!git) throw new DeputyError('config', `${project.name} is no git repository, so it has no issues.`);
  const forge = await needs.forges.of((await hostingOf(needs.forges, git, project.name)).base);
  for (const { url, title, labelled, isPullRequest } of await forge.labelled(label)) {
    // Giving the label again asks for another job.
    const key = `${url} ${labelled?.at}`;
    if (!labelled || isPullRequest || (await labelledIssues.get(key)) || !(await forge.canWrite(labelled.by))) continue;
    const admitted = await admit(needs, { task: `Fix ${url}`, project: project.path }, await ownerOf(needs, project));
    if (Array.isArray(admitted)) throw new DeputyError('not-found', `Deputy could not place ${JSON.stringify(title)}.`);
    await db.atomically(async () => {
      if (!(await labelledIssues.get(key))) await labelledIssues.set(key, (await queueTask(needs, admitted)).id);
    });
  }
}

/** Such a job is for whoever last had work done in the project from a chat, or else for the terminal's user. */
async function ownerOf({ jobs }: Needs, { path }: Project): Promise<Caller> {
  const senders = (await jobs.list({ limit: SEARCHED_JOBS })).filter(({ project }) => project.path === path);
  const from = senders.map((job) => taskOf(job).from).find(({ chat }) => chat);
  if (!from?.chat) return { ...LOCAL, via: 'model' };
  const { name, chat, conversation } = from;
  const [channel = '', ...peer] = name.split(':');
  return { channel, peer: peer.join(':'), chat, conversation, via: 'model' };
}
