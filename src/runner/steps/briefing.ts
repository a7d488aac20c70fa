import { head, tail } from '../../core/text.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Store } from '../../store/store.ts';

const PART_LENGTH = 16_000;
const FOLLOW_UPS = 50;

/** What the agent must hear before it goes on, if its session or its clone is not the one that it had. */
export async function briefingFor({ events, vault }: Store, job: JobRecord): Promise<string> {
  if (!job.lost) return '';
  if (job.lost === 'workspace') return readPrompt('lost-workspace');
  const sent = (await events.latest(job.id, ['job.followup'], FOLLOW_UPS)).slice(job.inbox.length).reverse();
  const followUps = sent.map(({ event }) => (event.type === 'job.followup' ? event.text : '')).join('\n\n');
  const reports = Object.values(job.turns).flatMap((turn) => (turn.state === 'finished' ? turn.text : []));
  // A turn that a limit cut off has no report, only what it had said so far.
  const [said] = await events.latest(job.id, ['agent.said']);
  const lastWords = said?.event.type === 'agent.said' ? said.event.text : '';
  const report = reports.at(-1) ?? '';
  return readPrompt('new-session', {
    request: head(vault.open(job.request), PART_LENGTH),
    followUps: tail(followUps, PART_LENGTH),
    report: tail(report.includes(lastWords) ? report : `${report}\n\n${lastWords}`.trim(), PART_LENGTH),
  });
}

/** The job's agent starts a new session at its next turn, and is told where things stand. */
export function withoutSession(job: JobRecord): Partial<JobRecord> {
  return { sessions: {}, lost: Object.keys(job.turns).length > 0 ? 'session' : null };
}

/** The clone is gone, and with it what the last turn did: that turn is no longer finished. */
export function withoutClone({ unsaved, turns, lost }: JobRecord): Partial<JobRecord> {
  if (!unsaved) return { hasClone: false };
  return { hasClone: false, turns: { ...turns, [unsaved]: { state: 'begun' } }, lost: lost ?? 'workspace' };
}
