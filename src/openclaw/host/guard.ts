import { homedir } from 'node:os';
import type { Client } from '../../client/client.ts';
import type { Action, Permit, Verdict } from '../../core/action.ts';
import { messageOf } from '../../core/errors.ts';
import { type Caller, peerName } from '../../core/job.ts';
import { excerpt } from '../../gate/excerpt.ts';
import { describeJudged, hostStream, type Permission, ruleAlone } from '../../gate/ruling.ts';
import { Spool } from '../../gate/spool.ts';
import { placeOnDisk } from '../../process/place.ts';
import type { Logger } from '../api.ts';
import { type HostSettings, hostSettings } from './settings.ts';

const REQUEST_LENGTH = 4000;

export interface HostCall {
  action: Action;
  workspace: string;
  request: string;
  caller: Caller;
}

/** The gate's side in the plugin. It settles what it can by itself, so that auditing never waits for the runner. */
export class Guard {
  readonly settings: () => HostSettings;
  readonly #client: Client;
  readonly #logger: Logger;
  readonly #spool: Spool;

  constructor(client: Client, logger: Logger) {
    this.settings = hostSettings(client.paths);
    this.#client = client;
    this.#logger = logger;
    this.#spool = new Spool(client.paths);
  }

  classify(action: Action, workspace: string, { policy } = this.settings()): Verdict {
    const { paths } = this.#client;
    return policy.classify(action, placeOnDisk({ scope: 'host', workspace, paths, home: homedir() }));
  }

  async permit(call: HostCall, signal: AbortSignal): Promise<Permit> {
    const { action, workspace, caller } = call;
    const settings = this.settings();
    const verdict = this.classify(action, workspace, settings);
    const ruling = ruleAlone(verdict, settings.mode);
    // From L2 up, enforcing means that the action is in the log before it runs, and only the runner writes there.
    if (ruling && !(ruling.allowed && settings.mode === 'enforce' && verdict.tier >= 'L2')) {
      await this.#record(call, verdict, ruling, settings);
      if (ruling.allowed) return { allow: true, unsandboxed: false };
      return { allow: false, reason: `Deputy never allows this: ${verdict.reason} It did not run.` };
    }
    if (settings.problem) return this.#failClosed(call, verdict, settings, settings.problem);
    try {
      const request = await excerpt(call.request, REQUEST_LENGTH, settings.redact);
      return await this.#client.call('host.permit', { action, workspace, request }, caller, { signal });
    } catch (error) {
      const cause = signal.aborted ? 'The wait for a decision was cut off.' : messageOf(error);
      return this.#failClosed(call, verdict, settings, cause);
    }
  }

  async #failClosed(call: HostCall, verdict: Verdict, settings: HostSettings, cause: string): Promise<Permit> {
    const reason = `Deputy could not put this ${verdict.tier} action through its gate, so it did not run. ${cause}`;
    await this.#record(call, { ...verdict, reason }, { allowed: false, by: 'policy' }, settings);
    return { allow: false, reason };
  }

  /** Never throws: a full disk must not stop the assistant. */
  async #record(call: HostCall, verdict: Verdict, ruling: Permission, { redact }: HostSettings): Promise<void> {
    const { action, caller } = call;
    const at = new Date().toISOString();
    const warn = (error: unknown): void => this.#logger.warn(`Deputy could not log a decision: ${messageOf(error)}`);
    try {
      const judged = await describeJudged(action, verdict, redact);
      const judgement = await redact({ ...judged, ...ruling, unsandboxed: false });
      const request = await excerpt(call.request, REQUEST_LENGTH, redact);
      await this.#spool.add({ stream: hostStream(caller), at, requester: peerName(caller), request, judgement });
      // A runner that is not running takes the spool when it next starts.
      this.#client.callIfRunning('host.record', {}, caller).catch(warn);
    } catch (error) {
      warn(error);
    }
  }
}
