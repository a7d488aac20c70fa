import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { relative } from 'node:path';
import { z } from 'zod';
import { DEFAULT_MANIFEST, readManifest } from '../../audits/manifest.ts';
import { strategyFor } from '../../audits/question.ts';
import { type Reader, readTree } from '../../audits/read.ts';
import { checkClaims } from '../../audits/security.ts';
import {
  type AuditEvent,
  type AuditVerdict,
  type Claim,
  findingsIn,
  type Reading,
  SEVERITIES,
  type Severity,
  type Strategy,
  verdictOn,
} from '../../core/audit.ts';
import { DeputyError } from '../../core/errors.ts';
import { type Caller, peerName } from '../../core/job.ts';
import { shellQuoted } from '../../core/text.ts';
import type { Bundle } from '../../evidence/format.ts';
import { type Council, councilStatus } from '../../gate/council/council.ts';
import { locate, type PathNeeds, treeAt } from './audit-paths.ts';
import type { Evidence } from './evidence.ts';
import type { Governance } from './governance.ts';

interface Needs extends PathNeeds {
  council: Council;
  governance: Governance;
  evidence: Evidence;
}

interface Asked {
  caller: Caller;
  signal: AbortSignal;
}

interface SecurityRequest {
  target_path?: string;
  project?: string;
  claims_manifest?: string;
  scope: string[];
  exclude: string[];
  severity_threshold: Severity;
}

interface ReadRequest {
  path?: string;
  project?: string;
  query: string;
  strategy: Strategy | 'auto';
  max_sub_calls: number;
}

interface Recorded {
  id: string;
  verification_command: string;
  evidence_pack: Bundle;
}

interface ClaimsReport extends Recorded {
  verdict: AuditVerdict;
  findings_summary: Record<string, number>;
  claims: Omit<Claim, 'search'>[];
}

interface SelfReport extends ClaimsReport {
  integrity_verified: boolean;
  can_proceed_l2_plus: boolean;
  blocking_issues: string[];
  drift_detected: string[];
}

interface ReadReport extends Recorded, Omit<Reading, 'strategy' | 'subCalls'> {
  strategy_used: Strategy;
  sub_calls_made: number;
  tokens_processed: number;
}

/** Runs audits inside the project roots, and keeps each as a stream of the log. */
export class Audits {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async security(request: SecurityRequest, asked: Asked): Promise<ClaimsReport> {
    const { target_path, project, claims_manifest, scope, exclude, severity_threshold } = request;
    const subject = locate(this.#needs, target_path, { project, cwd: asked.caller.cwd });
    const tree = treeAt(this.#needs, subject, asked.signal);
    const file =
      claims_manifest && locate(this.#needs, claims_manifest, { project, cwd: asked.caller.cwd, near: tree.root });
    if (file && !statSync(file).isFile()) throw new DeputyError('input', `${file} is no file. Name a YAML manifest.`);
    const manifest = file && relative(tree.root, file);
    const claims = await checkClaims(tree, readManifest(file || DEFAULT_MANIFEST), { scope, exclude, manifest });
    const started = { type: 'audit.started', kind: 'security', by: peerName(asked.caller), subject, manifest } as const;
    return this.#conclude(started, claims, severity_threshold, tree.root);
  }

  async introspect({ caller, signal }: Asked): Promise<SelfReport> {
    const { governance, paths } = this.#needs;
    const { claims, drift } = await governance.test(caller, signal);
    const blockers = await governance.blockers();
    const started = { type: 'audit.started', kind: 'self', by: peerName(caller), subject: paths.home } as const;
    const { jobs, host } = this.#needs.settings.current().config.gate;
    return {
      integrity_verified: blockers.length === 0,
      can_proceed_l2_plus: blockers.length === 0 || (jobs !== 'enforce' && host !== 'enforce'),
      blocking_issues: blockers,
      drift_detected: drift,
      ...(await this.#conclude(started, claims, 'low')),
    };
  }

  async accept(caller: Caller): Promise<{ accepted: string[] }> {
    const changes = await this.#needs.governance.accept();
    if (changes.length > 0) await this.#record([{ type: 'audit.accepted', by: peerName(caller), changes }]);
    return { accepted: changes };
  }

  async read(
    { path, project, query, strategy, max_sub_calls }: ReadRequest,
    { caller, signal }: Asked,
  ): Promise<ReadReport> {
    const subject = locate(this.#needs, path, { project, cwd: caller.cwd });
    const tree = treeAt(this.#needs, subject, signal);
    const question = {
      query: await tree.redact(query),
      strategy: strategy === 'auto' ? strategyFor(query) : strategy,
      maxSubCalls: max_sub_calls,
    };
    const reading = await tree.redact(await readTree(tree, question, await this.#reader(signal)));
    signal.throwIfAborted();
    const { strategy: strategy_used, subCalls: sub_calls_made, ...rest } = reading;
    const started = { type: 'audit.started', kind: 'read', by: peerName(caller), subject } as const;
    return {
      ...rest,
      strategy_used,
      sub_calls_made,
      // An estimate, at four bytes a token.
      tokens_processed: Math.ceil(reading.coverage.bytesRead / 4),
      ...(await this.#record([started, { type: 'audit.read', query, reading }], tree.root)),
    };
  }

  async #conclude(started: AuditEvent, found: Claim[], threshold: Severity, root?: string): Promise<ClaimsReport> {
    const claims = await this.#needs.store.redact(found);
    const verdict = verdictOn(claims, threshold);
    const findings = findingsIn(claims, threshold);
    const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
    const events = claims.map((claim): AuditEvent => ({ type: 'audit.claim', claim }));
    return {
      verdict,
      findings_summary: Object.fromEntries(SEVERITIES.map((severity) => [severity, count(severity)])),
      claims: claims.map(({ search: _, ...claim }) => claim),
      ...(await this.#record([started, ...events, { type: 'audit.ended', verdict, threshold }], root)),
    };
  }

  async #record(events: AuditEvent[], root?: string): Promise<Recorded> {
    const { store, evidence } = this.#needs;
    const id = `audit:${randomBytes(5).toString('hex')}`;
    await store.db.atomically(async () => {
      for (const event of events) await store.events.append(id, event);
    });
    const repo = root === undefined ? '' : ` --repo ${shellQuoted(root)}`;
    const verification_command = `deputy evidence export ${id} | deputy evidence verify -${repo}`;
    return { id, verification_command, evidence_pack: (await evidence.save(id)).bundle };
  }

  /** The council's first seat that is there, or else Claude Code. */
  async #reader(signal: AbortSignal): Promise<Reader> {
    const { council, settings } = this.#needs;
    const { gate, agents } = settings.current().config;
    const config = gate.council;
    const statuses = await councilStatus(config, { toVote: false, agents });
    const seat = config.seats.find((_, index) => statuses[index]?.ready) ?? { agent: 'claude', weight: 1 };
    const name = 'model' in seat ? seat.model : seat.agent;
    return {
      name,
      async ask(ballot) {
        // `parallel` keeps the model loaded between calls, and leaves the queue to the gate's votes.
        const [reply] = await council.poll({ ...config, seats: [seat], parallel: true }, ballot, z.unknown(), signal);
        if (reply?.problem) throw new Error(`${name} did not answer: ${reply.problem}`);
        return reply?.answer;
      },
    };
  }
}
