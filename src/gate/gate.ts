import { type Action, describeAction, type Permit, type Verdict } from '../core/action.ts';
import { failedAudit } from '../core/audit.ts';
import type { Config } from '../core/config.ts';
import type { CouncilResult } from '../core/council.ts';
import { head } from '../core/text.ts';
import type { Project } from '../core/work.ts';
import type { Policy } from '../policy/classify.ts';
import type { Place } from '../policy/place.ts';
import { type ApprovalAsk, newAskId } from '../store/asks.ts';
import { projectScope } from '../store/grants.ts';
import type { Store } from '../store/store.ts';
import { confinementDenial } from './confinement.ts';
import type { Council } from './council/council.ts';
import { historyOf, isGranted } from './grants.ts';
import type { Inbox } from './inbox.ts';
import { describeJudged, type Permission, ruleAlone } from './ruling.ts';

/** Past this, an approval keeps only the start of the action, and says so. */
const APPROVAL_ACTION_LENGTH = 64_000;

/** Whose actions are being judged, and under what settings. */
export interface Actor {
  stream: string;
  job: string | null;
  /** Under this name it has the grants that a person gave for the rest of a job. */
  grantScope?: string;
  /** It also has what a person allowed for every job of this project. */
  project?: Project;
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
  /** It can go on without an answer, and come back for it. */
  mayDefer?: boolean;
  /** Runs before an allowed action is recorded and released. A throw keeps it from running. */
  beforeRelease?(action: Action, verdict: Verdict): Promise<void>;
}

type Settled = Permission & { approval?: string; denial?: string };

/** Policy, then council, then a person; and the record, which is written before any action is released. */
export class Gate {
  readonly #store: Store;
  readonly #inbox: Inbox;
  readonly #council: Council;
  readonly #blockers: () => Promise<string[]>;

  /** `blockers` gives the critical failures of the installation itself. */
  constructor(store: Store, inbox: Inbox, council: Council, blockers: () => Promise<string[]>) {
    this.#blockers = blockers;
    this.#store = store;
    this.#inbox = inbox;
    this.#council = council;
  }

  async permit(actor: Actor, action: Action, signal: AbortSignal): Promise<Permit> {
    const verdict = actor.policy.classify(action, actor.place);
    const judged = await describeJudged(action, verdict, this.#store.redact);
    const mode = actor.job ? actor.config.jobs : actor.config.host;
    const confined = actor.writesOnly && confinementDenial(actor.writesOnly, action, verdict, actor.place);
    const [blocker] = mode === 'enforce' && verdict.tier >= 'L2' ? await this.#blockers() : [];
    if (blocker) judged.reason = failedAudit(blocker);
    const refusal = blocker ? judged.reason : confined;
    const { denial, ...ruling }: Settled = refusal
      ? { allowed: false, by: 'policy', denial: refusal }
      : (ruleAlone(verdict, mode) ?? (await this.#deliberate(actor, action, verdict, judged.digest, signal)));
    const unsandboxed = ruling.allowed && ruling.by === 'person' && liftsSandbox(actor, verdict);
    if (ruling.allowed) await actor.beforeRelease?.(action, verdict);
    await this.#store.events.append(actor.stream, { type: 'action.judged', ...judged, ...ruling, unsandboxed });
    if (ruling.allowed) return { allow: true, unsandboxed };
    return { allow: false, reason: `${denial ?? `Deputy never allows this: ${verdict.reason}`} ${NO_DETOUR}` };
  }

  async #deliberate(
    actor: Actor,
    action: Action,
    verdict: Verdict,
    digest: string,
    signal: AbortSignal,
  ): Promise<Settled> {
    // Neither a council nor a standing grant is enough for L4, or to lift the sandbox.
    const needsPerson = verdict.tier === 'L4' || liftsSandbox(actor, verdict);
    for (;;) {
      let ask = await this.#inbox.reopen(actor.stream, digest);
      if (!ask) {
        const grants = needsPerson ? undefined : verdict.grants;
        if (grants && (await isGranted(this.#store, actor, grants))) return { allowed: true, by: 'grant' };
        const council = await this.#consult(actor, action, verdict, digest, signal);
        if (council?.ruling === 'FAIL') return { allowed: false, by: 'council', denial: councilDenial(council) };
        if (council?.ruling === 'PASS' && !needsPerson) return { allowed: true, by: 'council' };
        ask = await this.#inbox.post(await this.#approvalFor(actor, action, verdict, digest, council));
      }
      const patienceMs = actor.mayDefer ? actor.config.deferMinutes * 60_000 : Infinity;
      if (!(await this.#inbox.waitFor(ask, { patienceMs, signal }))) {
        return { allowed: false, by: 'deferral', approval: ask.id, denial: DEFERRED };
      }
      const settled = await this.#inbox.take(ask, (taken) => this.#settle(actor, taken as ApprovalAsk));
      if (settled) return settled;
    }
  }

  async #consult(
    { stream, request, config, place }: Actor,
    action: Action,
    verdict: Verdict,
    digest: string,
    signal: AbortSignal,
  ): Promise<CouncilResult | null> {
    const matter = { request, action, verdict, scope: place.scope };
    const result = await this.#council.vote(config.council, matter, this.#store.redact, signal);
    if (result) await this.#store.events.append(stream, { type: 'council.voted', digest, result });
    return result;
  }

  async #approvalFor(
    actor: Actor,
    action: Action,
    verdict: Verdict,
    digest: string,
    council: CouncilResult | null,
  ): Promise<ApprovalAsk> {
    const { stream, job, requester, config, project } = actor;
    const { grants } = verdict;
    const id = newAskId();
    const text = await this.#store.redact(head(wholeAction(action), 2 * APPROVAL_ACTION_LENGTH));
    const waitMs = job ? config.approvalHours * 3_600_000 : config.hostApprovalMinutes * 60_000;
    const lifts = liftsSandbox(actor, verdict);
    const grantable = job !== null && grants !== undefined && !lifts;
    const approval = {
      id,
      job,
      tier: verdict.tier,
      action: head(text, APPROVAL_ACTION_LENGTH),
      complete: text.length <= APPROVAL_ACTION_LENGTH,
      ...(await this.#store.redact({ reason: verdict.reason, council })),
      rules: verdict.rules,
      liftsSandbox: lifts,
      grantable,
      always: grantable && project ? await historyOf(this.#store, project, grants) : undefined,
      expiresAt: new Date(Date.now() + waitMs).toISOString(),
    };
    const offer = { grants, projectScope: project && projectScope(project) };
    return { kind: 'approval', id, stream, digest, requester, state: 'pending', approval, ...offer };
  }

  async #settle({ grantScope }: Actor, ask: ApprovalAsk): Promise<Settled> {
    const { id, grants = [], decision, words, answeredBy = '' } = ask;
    const { vault } = this.#store;
    if (!decision) {
      return { allowed: false, by: 'expiry', approval: id, denial: 'Nobody approved this in time, so it is denied.' };
    }
    if (decision === 'deny') {
      const denial = words ? `The user denied this and said: ${vault.open(words)}\n` : 'The user denied this.';
      return { allowed: false, by: 'person', approval: id, denial };
    }
    if (decision === 'allow-job' && grantScope) await this.#store.grants.add(grantScope, grants, answeredBy);
    return { allowed: true, by: 'person', approval: id };
  }
}

const DEFERRED =
  'The developer has not answered yet, and the request stays open. Go on with whatever does not depend on this call, ' +
  'then end your turn. You will be told when they decide.';
const NO_DETOUR = 'It did not run. Do not reach for the same effect by other means.';

function liftsSandbox(actor: Actor, verdict: Verdict): boolean {
  return actor.contained && verdict.leavesSandbox;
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
