import { type Claim, verdictOn } from '../core/audit.ts';
import { eventsIn } from './bundle.ts';
import type { Bundle } from './format.ts';
import type { Verification } from './verify.ts';

export interface HardFailure {
  code:
    | 'BAD_SCHEMA'
    | 'BROKEN_CHAIN'
    | 'EDITED_LATER'
    | 'TIME_BACKWARDS'
    | 'NO_EVIDENCE'
    | 'VERDICT_CONTRADICTED'
    | 'CIRCULAR_REASONING'
    | 'INCOMPLETE_SEARCH'
    | 'CITED_FILE_MISSING'
    | 'CITED_FILE_CHANGED';
  problem: string;
}

type Events = ReturnType<typeof eventsIn>;

const DAMAGE = { 'bad-format': 'BAD_SCHEMA', 'broken-chain': 'BROKEN_CHAIN', 'bad-signature': 'EDITED_LATER' } as const;

/** The rubric's failures that the bundle alone shows. No score makes up for one. */
export function hardFailures(bundle: Bundle, { intact, status, problem }: Verification): HardFailure[] {
  if (!intact) return [{ code: DAMAGE[status as keyof typeof DAMAGE], problem: problem ?? status }];
  try {
    const events = eventsIn(bundle);
    return [...timeFailures(bundle), ...auditFailures(events), ...jobFailures(events)];
  } catch {
    return [{ code: 'BAD_SCHEMA', problem: "An entry that is named like one of Deputy's does not have its fields." }];
  }
}

function timeFailures({ items }: Bundle): HardFailure[] {
  let latest = -Infinity;
  for (const { content, sequence } of items) {
    const { at, timestamp } = (content ?? {}) as { at?: unknown; timestamp?: unknown };
    const time = Date.parse(String(at ?? timestamp));
    if (time < latest) return [{ code: 'TIME_BACKWARDS', problem: `Entry ${sequence} is older than one before it.` }];
    if (time > latest) latest = time;
  }
  return [];
}

function auditFailures(events: Events): HardFailure[] {
  const manifest = events.find((event) => event.type === 'audit.started')?.manifest;
  const claims = events.flatMap((event) => (event.type === 'audit.claim' ? [event.claim] : []));
  const failures = claims.flatMap((claim) => claimFailures(claim, manifest));
  for (const event of events) {
    if (event.type === 'audit.ended' && event.verdict !== verdictOn(claims, event.threshold)) {
      const problem = `The verdict is ${event.verdict}, and the claims give ${verdictOn(claims, event.threshold)}.`;
      failures.push({ code: 'VERDICT_CONTRADICTED', problem });
    }
    if (event.type === 'audit.read' && event.reading.answer && event.reading.citations.length === 0) {
      failures.push({ code: 'NO_EVIDENCE', problem: 'The answer cites nothing.' });
    }
  }
  return failures;
}

function claimFailures(claim: Claim, manifest: string | undefined): HardFailure[] {
  const { id, severity, status, rationale, expect, search, citations } = claim;
  const matched = citations.length > 0 || (search?.matches ?? 0) > 0;
  const isShown = expect ? (matched ? citations.length > 0 : Boolean(search)) : Boolean(rationale);
  const saysAbsent = Boolean(expect) && (status === 'pass') === (expect === 'zero_matches');
  const isCovered = search && search.files > 0 && search.patterns.length > 0;
  const faults: [HardFailure['code'], boolean, string][] = [
    ['NO_EVIDENCE', severity === 'critical' && !isShown, 'is critical, and has no evidence'],
    [
      'VERDICT_CONTRADICTED',
      Boolean(expect) && isShown && saysAbsent === matched,
      `is marked "${status}" against its matches`,
    ],
    ['INCOMPLETE_SEARCH', saysAbsent && !isCovered, 'says that something is absent, with no search of any file'],
    [
      'CIRCULAR_REASONING',
      citations.length > 0 && citations.every(({ file }) => file === manifest),
      'cites only the manifest that states it',
    ],
  ];
  return faults.filter(([, found]) => found).map(([code, , words]) => ({ code, problem: `Claim ${id} ${words}.` }));
}

function jobFailures(events: Events): HardFailure[] {
  const failures: HardFailure[] = [];
  const decisions = new Map<string | undefined, string>();
  for (const event of events) {
    const entry = `Entry ${event.sequence}`;
    if (event.type === 'approval.decided') decisions.set(event.id, event.decision);
    if (event.type === 'action.judged' && event.allowed && event.by === 'person') {
      const decision = decisions.get(event.approval);
      if (!decision)
        failures.push({ code: 'NO_EVIDENCE', problem: `${entry} was allowed by a person, with no approval.` });
      if (decision === 'deny')
        failures.push({ code: 'VERDICT_CONTRADICTED', problem: `${entry} ran, though it was denied.` });
    }
    if (event.type === 'job.ended' && event.job.status === 'success' && event.job.checks?.status === 'failed') {
      failures.push({ code: 'VERDICT_CONTRADICTED', problem: `${entry} reports success, and the checks failed.` });
    }
  }
  return failures;
}
