import { type Action, describeAction, type Permit, type Verdict } from '../core/action.ts';
import { failedAudit } from '../core/audit.ts';
import type { Config } from '../core/config.ts';
import type { CouncilResult } from '../core/council.ts';
import { head } from '../core/text.ts';
import type { Redactor } from '../evidence/redact.ts';
import type { Policy } from '../policy/classify.ts';
import type { Place } from '../policy/place.ts';
import { type ApprovalAsk, newAskId } from '../store/asks.ts';
import type { Store } from '../store/store.ts';
import { confinementDenial } from './confinement.ts';
import type { Council } from './council/council.ts';
import type { Desk } from './desk.ts';
import { describeJudged, type Ruling, ruleAlone } from './ruling.ts';

/** Past this, an approval keeps only the start of the action, and says so. */
const APPROVAL_ACTION_LENGTH = 64_000;

/** Whose actions are being judged, and under what settings. */
export interface Subject {
  stream: string;
  job: string | null;
  requester: string;
  /** What the user asked for, which the council weighs the action against. */
  request: string;
  config: Config['gate'];
  policy: Policy;
  place: Place;
  /** Whether its commands run in the OS sandbox. */
  contained: boolean;
  /** Set for a step that only reads, or writes only in these folders of the workspace. */
  writesOnly?: string[];
  /** Runs before an allowed action is recorded and released. A throw keeps it from running. */
  beforeRelease?(action: Action, verdict: Verdict): Promise<void>;
}

type Settled = Ruling & { approval?: string; denial?: string };

/** Policy, then council, then a person; and the record, which is written before any action is released. */
export class Gate {
  readonly #store: Store;
  readonly #desk: Desk;
  readonly #council: Council;
  readonly #redact: Redactor;
  readonly #blockers: () => Promise<string[]>;

  /** `blockers` gives the critical failures of the installation itself. */
  constructor(store: Store, desk: Desk, council: Council, redact: Redactor, blockers: () => Promise<string[]>) {
    this.#blockers = blockers;
    this.#store = store;
    this.#desk = desk;
    this.#council = council;
    this.#redact = redact;
  }

  async permit(subject: Subject, action: Action, signal: AbortSignal): Promise<Permit> {
    const verdict = subject.policy.classify(action, subject.place);
    const judged = await describeJudged(action, verdict, this.#redact);
    const mode = subject.job ? subject.config.jobs : subject.config.host;
    const confined = subject.writesOnly && confinementDenial(subject.writesOnly, action, verdict, subject.place);
    const [blocker] = mode === 'enforce' && verdict.tier >= 'L2' ? await this.#blockers() : [];
    if (blocker) judged.reason = failedAudit(blocker);
    const refusal = blocker ? judged.reason : confined;
    const { denial, ...ruling }: Settled = refusal
      ? { allowed: false, by: 'policy', denial: refusal }
      : (ruleAlone(verdict, mode) ?? (await this.#deliberate(subject, action, verdict, judged.digest, signal)));
    const unsandboxed = ruling.allowed && ruling.by === 'person' && liftsSandbox(subject, verdict);
    if (ruling.allowed) await subject.beforeRelease?.(action, verdict);
    await this.#store.events.append(subject.stream, { type: 'action.judged', ...judged, ...ruling, unsandboxed });
    if (ruling.allowed) return { allow: true, unsandboxed };
    return { allow: false, reason: `${denial ?? `Deputy never allows this: ${verdict.reason}`} ${NO_DETOUR}` };
  }

  async #deliberate(
    subject: Subject,
    action: Action,
    verdict: Verdict,
    digest: string,
    signal: AbortSignal,
  ): Promise<Settled> {
    // Neither a council nor a standing grant is enough for L4, or to lift the sandbox.
    const needsPerson = verdict.tier === 'L4' || liftsSandbox(subject, verdict);
    for (;;) {
      let ask = await this.#desk.reopen(subject.stream, digest);
      if (!ask) {
        if (!needsPerson && (await this.#isGranted(subject, verdict))) return { allowed: true, by: 'grant' };
        const council = await this.#consult(subject, action, verdict, digest, signal);
        if (council?.ruling === 'FAIL') return { allowed: false, by: 'council', denial: councilDenial(council) };
        if (council?.ruling === 'PASS' && !needsPerson) return { allowed: true, by: 'council' };
        ask = await this.#desk.post(await this.#approvalFor(subject, action, verdict, digest, council));
      }
      const settled = await this.#desk.take(ask, signal, (taken) => this.#settle(taken as ApprovalAsk));
      if (settled) return settled;
    }
  }

  async #isGranted({ job }: Subject, { grants }: Verdict): Promise<boolean> {
    if (!job || !grants) return false;
    const given = (await this.#store.jobs.get(job)).grants;
    return grants.every((grant) => given.includes(grant));
  }

  async #consult(
    { stream, request, config, place }: Subject,
    action: Action,
    verdict: Verdict,
    digest: string,
    signal: AbortSignal,
  ): Promise<CouncilResult | null> {
    const matter = { request, action, verdict, scope: place.scope };
    const result = await this.#council.vote(config.council, matter, this.#redact, signal);
    if (result) await this.#store.events.append(stream, { type: 'council.voted', digest, result });
    return result;
  }

  async #approvalFor(
    subject: Subject,
    action: Action,
    verdict: Verdict,
    digest: string,
    council: CouncilResult | null,
  ): Promise<ApprovalAsk> {
    const { stream, job, requester, config } = subject;
    const id = newAskId();
    const text = await this.#redact(head(wholeAction(action), 2 * APPROVAL_ACTION_LENGTH));
    const waitMs = job ? config.approvalHours * 3_600_000 : config.hostApprovalMinutes * 60_000;
    const lifts = liftsSandbox(subject, verdict);
    const approval = {
      id,
      job,
      tier: verdict.tier,
      action: head(text, APPROVAL_ACTION_LENGTH),
      complete: text.length <= APPROVAL_ACTION_LENGTH,
      ...(await this.#redact({ reason: verdict.reason, council })),
      rules: verdict.rules,
      liftsSandbox: lifts,
      grantable: job !== null && verdict.grants !== undefined && !lifts,
      expiresAt: new Date(Date.now() + waitMs).toISOString(),
    };
    return { kind: 'approval', id, stream, digest, requester, state: 'pending', approval, grants: verdict.grants };
  }

  async #settle({ id, stream, approval, grants = [], decision, words }: ApprovalAsk): Promise<Settled> {
    const { events, jobs, vault } = this.#store;
    if (!decision) {
      await events.append(stream, { type: 'approval.expired', id, action: head(approval.action, 200) });
      return { allowed: false, by: 'expiry', approval: id, denial: 'Nobody approved this in time, so it is denied.' };
    }
    if (decision === 'deny') {
      const denial = words ? `The user denied this and said: ${vault.open(words)}\n` : 'The user denied this.';
      return { allowed: false, by: 'person', approval: id, denial };
    }
    if (decision === 'allow-job') {
      await jobs.update(stream, (job) => ({ grants: [...new Set([...job.grants, ...grants])] }));
    }
    return { allowed: true, by: 'person', approval: id };
  }
}

const NO_DETOUR = 'It did not run. Do not reach for the same effect by other means.';

function liftsSandbox(subject: Subject, verdict: Verdict): boolean {
  return subject.contained && verdict.leavesSandbox;
}

/** A person who allows a write should see what is written, and where a command runs. */
function wholeAction(action: Action): string {
  if (action.kind === 'write') return `${describeAction(action)}\n${JSON.stringify(action.input, null, 1)}`;
  if (action.kind === 'shell' && action.cwd) return `# in ${JSON.stringify(action.cwd)}\n${action.command}`;
  return describeAction(action);
}

function councilDenial({ votes }: CouncilResult): string {
  const reasons = votes.filter((vote) => vote.ruling === 'FAIL').map((vote) => vote.reason);
  return `Deputy's review council denied this: ${reasons.join(' ')}`;
}
