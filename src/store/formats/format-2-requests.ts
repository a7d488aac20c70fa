import type { OldJob, OldTask } from './format-1-job.ts';

type Json = Record<string, unknown>;
type Request = Json & { number: number; task: number };

interface Converted {
  requests: Request[];
  current: number;
  /** The finished steps of the request that was under way. */
  steps: { request: number; results: Json };
}

/** Turns a record's inbox, errand, takeover and queue into requests. `earlier` numbers the tasks in `queue.earlier`. */
export function requestsOf(old: OldJob, earlier: number[]): Converted {
  const task = old.queue?.current ?? 1;
  const isActive = old.status === 'queued' || old.status === 'running';
  const message = messageOf(old);
  const requests: Request[] = [];
  function add(fields: Json): Request {
    const number = requests.length + 1;
    const request = { task, state: 'open', steps: number, ...fields, number };
    requests.push(request);
    return request;
  }

  // Of an earlier task only its chat is known, to which notices may still be due.
  for (const [index, { chat, conversation }] of old.queue?.earlier.entries() ?? []) {
    add({ ...taskOf({ ...old, chat, conversation }), task: earlier[index], state: 'ended' });
  }
  const method = { reason: old.methodReason, options: old.options, subject: old.subject };
  const first = add({ ...taskOf(old, method), state: old.methodDone ? 'ended' : 'open' });

  // The request that was under way, and how the names of its steps began.
  let underWay = old.methodDone ? undefined : first;
  let rename = (name: string): string | undefined => name;
  const round = Object.keys(old.turns)
    .findLast((name) => name.startsWith(`follow-up-${old.run}-`))
    ?.split('/')[0];
  if (old.errand) {
    const { name: prefix, method: name, request: words, options } = old.errand;
    const review = { name, reason: '', options, subject: { kind: 'job' } };
    underWay = add({ ...message, kind: 'review', words, method: review });
    rename = (step) => (step.startsWith(`${prefix}/`) ? step.slice(prefix.length + 1) : undefined);
  } else if (old.methodDone && isActive && old.takeover !== 'then-check' && (round || old.inbox.length === 0)) {
    underWay = add({ ...message, kind: 'follow-up', heard: true });
    rename = (step) => (round && step.split('/')[0] === round ? `follow-up${step.slice(round.length)}` : undefined);
  }

  const { results, turn, report } = stepsOf(old, rename);
  const current = Object.assign(underWay ?? first, { turn, report, panel: old.panel });
  Object.assign(current, { workedMs: old.workedMs, progress: old.progress ?? undefined });
  if (!isActive) {
    if (underWay) add({ ...underWay, workedMs: 0 });
    const result = { outcome: old.outcome, commit: old.work?.head ?? null, checks: old.checks, at: old.endedAt };
    Object.assign(current, { state: 'ended', result });
  }
  const followUps = old.inbox.map((words) => add({ ...message, kind: 'follow-up', text: '', words }));
  const takeover = isActive && old.takeover ? add({ ...message, kind: 'takeover', report }) : undefined;
  for (const [index, waiting] of old.queue?.waiting.entries() ?? [])
    add({ ...taskOf(waiting), task: task + index + 1 });

  const next = isActive ? (takeover ?? underWay ?? followUps[0]) : undefined;
  const steps = { request: underWay?.number ?? 0, results: underWay ? results : {} };
  return { requests, current: (next ?? current).number, steps };
}

function messageOf({ requester: name, conversation, chat, language, task, request }: OldTask): Json {
  return { from: { name, conversation, chat, language }, text: task, words: request };
}

function taskOf(old: OldTask, more: Json = {}): Json {
  const { agent, budgetUsd, sandboxed, brief } = old;
  const method = { name: old.method, reason: '', brief, prepared: old.enclosure, ...more };
  return { ...messageOf(old), kind: 'task', method, agent, budgetUsd, sandboxed };
}

/** Format 1 kept results as `turns` and as `memos`. What only its engine kept, such as a check, is done again. */
function stepsOf(
  old: OldJob,
  rename: (name: string) => string | undefined,
): { results: Json; turn?: Json; report?: string } {
  const results: Json = {};
  let turn: Json | undefined;
  let report: string | undefined;
  const keep = (name: string, value: unknown): void => {
    const step = rename(name);
    if (step) results[step] = value;
  };

  for (const [name, { state, text }] of Object.entries(old.turns)) {
    const finished = state === 'finished';
    if (/\/seat-\d+$/.test(name)) {
      if (finished) keep(name, { text });
      continue;
    }
    report = text;
    if (!finished || name === old.unsaved) turn = { step: rename(name) ?? '', finished };
    else keep(name, text);
  }
  for (const [name, value] of Object.entries(old.memos ?? {})) {
    // Of a round of seats, the memo was each seat's problem. The only other list was that of citations.
    const problems = Array.isArray(value) && !/(?:^|\/)citations$/.test(name) ? value : undefined;
    const seats = problems?.map((problem, at) =>
      problem ? { problem } : { text: old.turns[`${name}/seat-${at}`]?.text },
    );
    keep(name, seats ?? value);
  }
  // A GSD command that had begun was past these two.
  if (old.queue && Object.keys(old.turns).some((name) => name !== 'catch-up')) {
    keep('owner', null);
    keep('planned', old.brief?.gsd?.wasPlanned ? {} : null);
  }
  return { results, turn, report };
}
