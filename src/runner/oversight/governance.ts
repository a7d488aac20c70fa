import { existsSync } from 'node:fs';
import { hookProblems } from '../../audits/hook.ts';
import { fileClaims, policyClaims, policyDigests, tested } from '../../audits/self.ts';
import { type Claim, failedAudit, findingsIn } from '../../core/audit.ts';
import { DeputyError, messageOf } from '../../core/errors.ts';
import { type Caller, LOCAL } from '../../core/job.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Bundle } from '../../evidence/format.ts';
import { hostStream } from '../../gate/ruling.ts';
import { bundleFile, readBundle } from '../../store/bundle-file.ts';
import { signingKey } from '../../store/signing-key.ts';
import type { Store } from '../../store/store.ts';
import type { SettingsFile } from '../settings.ts';

/** The hook's record of a call is this fresh when the call arrives. */
const JUST_NOW_MS = 120_000;
const ACCEPT = 'If that is as it should be, run `deputy audit accept`.';

/** Tests this installation, and tells the gate when it cannot be trusted. */
export class Governance {
  readonly #store: Store;
  readonly #settings: SettingsFile;
  readonly #paths: DeputyPaths;
  /** Runners that share a database each have their own files and configuration. */
  readonly #installation: string;

  constructor(store: Store, settings: SettingsFile, paths: DeputyPaths) {
    this.#store = store;
    this.#settings = settings;
    this.#paths = paths;
    this.#installation = store.machine;
  }

  /** The policy that the first runner finds is the one to compare with, until a person accepts another. */
  async noteFirstPolicy(): Promise<void> {
    if (await this.#store.acceptedPolicies.get(this.#installation)) return;
    const policy = policyDigests(this.#settings.current().config);
    await this.#store.acceptedPolicies.set(this.#installation, { policy, damage: [] });
  }

  /** The critical failures: of the files as they are now, and of the rest as `test` last found it. */
  async blockers(): Promise<string[]> {
    return [...blocking(fileClaims(this.#paths)), ...((await this.#store.blockers.get(this.#installation)) ?? [])];
  }

  /** Throws while the gate would deny a job all its work, which its agent would go on paying to attempt. */
  async assertFitForJobs(): Promise<void> {
    const [blocker] = this.#settings.lastGood().config.gate.jobs === 'enforce' ? await this.blockers() : [];
    if (blocker) throw new DeputyError('refused', failedAudit(blocker));
  }

  async test(caller: Caller, signal: AbortSignal): Promise<{ claims: Claim[]; drift: string[] }> {
    const { config, policy } = this.#settings.current();
    signingKey(this.#paths);
    const hook = await this.#hookClaim(caller, signal);
    const { drift, damage, entries } = await this.#changes();
    const changed = drift.length > 0 ? [`Changed since it was last accepted: ${drift.join(', ')}. ${ACCEPT}`] : [];
    const broken = damage.length > 0 ? ['Restore the database, or go on with `deputy audit accept`.', ...damage] : [];
    const claims = [
      hook,
      tested('GOV-HASH-001', 'critical', 'The log is intact', broken, `${entries} entries were hashed again.`),
      ...policyClaims(policy, config),
      tested('GOV-DRIFT-001', 'high', 'The policy has not drifted', changed, 'It is the accepted one.'),
    ];
    await this.#store.blockers.set(this.#installation, blocking(claims));
    return { claims: [...claims, ...fileClaims(this.#paths)], drift };
  }

  /** Returns what was accepted. A damaged stream is still never signed. */
  async accept(): Promise<string[]> {
    const { drift, damage, known } = await this.#changes();
    const policy = policyDigests(this.#settings.current().config);
    await this.#store.acceptedPolicies.set(this.#installation, { policy, damage: [...known, ...damage] });
    const blockers = (await this.#store.blockers.get(this.#installation)) ?? [];
    const left = blockers.filter((blocker) => !blocker.startsWith('GOV-HASH-001'));
    await this.#store.blockers.set(this.#installation, left);
    return [...drift, ...damage];
  }

  async #changes(): Promise<{ drift: string[]; damage: string[]; known: string[]; entries: number }> {
    const { policy = {}, damage: known = [] } = (await this.#store.acceptedPolicies.get(this.#installation)) ?? {};
    const now = policyDigests(this.#settings.current().config);
    const drift = Object.keys({ ...policy, ...now }).filter((name) => policy[name] !== now[name]);
    const streams = await this.#store.events.streams();
    const found = await Array.fromAsync(streams, ({ name }) => this.#damageIn(name));
    const damage = found.flatMap((problem) => (problem && !known.includes(problem) ? problem : []));
    return { drift, damage, known, entries: streams.reduce((sum, { entries }) => sum + entries, 0) };
  }

  async #damageIn(stream: string): Promise<string | undefined> {
    const { brokenAt } = await this.#store.events.verify(stream);
    if (brokenAt !== null) return `Entry ${brokenAt} in the log of ${stream} was changed or removed.`;
    // Whoever can edit the database can compute its hashes again, but they then differ from those in the saved bundle.
    const file = bundleFile(this.#paths, stream);
    if (!existsSync(file)) return undefined;
    try {
      const chain = ((await readBundle(file)) as Bundle).immutability_proof.hash_chain;
      const isSame = chain.at(-1)?.chain_hash === (await this.#store.events.hashAt(stream, chain.length - 1));
      return isSame ? undefined : `The log of ${stream} differs from its signed bundle, ${file}.`;
    } catch (error) {
      return `The saved bundle of ${stream} is damaged: ${messageOf(error)}`;
    }
  }

  async #hookClaim(caller: Caller, signal: AbortSignal): Promise<Claim> {
    const severity = this.#settings.current().config.gate.host === 'enforce' ? 'critical' : 'high';
    const claim = (problems: string[], seen: string): Claim =>
      tested('GOV-HOOK-001', severity, "OpenClaw's tool calls pass the gate", problems, seen);
    const since = new Date(Date.now() - JUST_NOW_MS).toISOString();
    const judged = await this.#store.events.judgements({ streams: [hostStream(caller)], since, limit: 100 });
    if (caller.via === 'model' && judged.some(({ tool }) => tool === 'rlm_introspect')) {
      return claim([], 'The hook saw this very call.');
    }
    if (caller.via === 'model' && caller.channel !== LOCAL.channel) {
      return claim(['This call came from the assistant, and the hook did not see it. Restart the gateway.'], '');
    }
    const problems = await hookProblems(signal);
    if (problems) return claim(problems, 'OpenClaw loads the plugin, and lists its before_tool_call hook.');
    return { ...claim([], 'OpenClaw is not on PATH, so this was not tested.'), status: 'skipped' };
  }
}

function blocking(claims: Claim[]): string[] {
  return findingsIn(claims, 'critical').map(({ id, rationale }) => `${id}: ${rationale}`);
}
