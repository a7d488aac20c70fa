import { resolve } from 'node:path';
import type { Action } from '../../core/action.ts';
import type { AgentEvent, TurnEnd } from '../../core/agent.ts';
import { oneLine } from '../../core/text.ts';
import { progressIn, progressOf } from '../progress.ts';
import { LOGIN_FIX } from './account.ts';
import { type EndedTurn, type FileChange, type Notice, TESTED_VERSION } from './protocol.ts';

/** The work of tools that are switched off. Should another version of Codex bring one back, the turn ends there. */
const UNGATED = [
  'commandExecution',
  'mcpToolCall',
  'imageView',
  'imageGeneration',
  'collabAgentToolCall',
  'subAgentActivity',
  'webSearch',
];

/** Follows Codex's notices through one turn, and says what they mean to Deputy. */
export class Conversation {
  readonly #end = Promise.withResolvers<TurnEnd>();
  readonly ended = this.#end.promise;
  readonly #emit: (event: AgentEvent) => void;
  /** An approval request names only its item. */
  readonly #patches = new Map<string, FileChange[]>();
  #lastWords = '';
  #resetAt: string | undefined;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  hear({ method, params }: Notice): void {
    if (method === 'item/started') {
      const { item } = params;
      if (item.type === 'fileChange') this.#patches.set(item.id, item.changes);
      if (!UNGATED.includes(item.type)) return;
      const message = `This Codex used a tool that Deputy cannot gate (${item.type}). Install version ${TESTED_VERSION}.`;
      this.#end.resolve({ outcome: 'failed', message });
    } else if (method === 'item/completed' && params.item.type === 'agentMessage' && params.item.text.trim()) {
      this.#lastWords = params.item.text;
      this.#emit({ type: 'text', text: params.item.text });
      const progress = progressIn(params.item.text);
      if (progress) this.#emit({ type: 'progress', ...progress });
    } else if (method === 'turn/plan/updated') {
      const steps = params.plan.map(({ step, status }) => ({
        title: step,
        status: status.replace('inProgress', 'in_progress'),
      }));
      const progress = progressOf(steps);
      if (progress) this.#emit({ type: 'progress', ...progress });
    } else if (method === 'account/rateLimits/updated') {
      const { primary, secondary } = params.rateLimits;
      const resets = [primary, secondary].flatMap((one) =>
        one?.resetsAt && one.usedPercent >= 100 ? one.resetsAt : [],
      );
      this.#resetAt = resets.length > 0 ? new Date(Math.max(...resets) * 1000).toISOString() : undefined;
    } else if (method === 'turn/completed') {
      this.#end.resolve(this.#endOf(params.turn));
    }
  }

  patchAction(itemId: string, cwd: string): Action {
    const changes = this.#patches.get(itemId);
    if (!changes?.length) throw new Error('Deputy has not seen what this patch changes.');
    const paths = changes.flatMap(({ path, kind }) =>
      kind.type === 'delete' ? [] : resolve(cwd, kind.move_path ?? path),
    );
    const removes = changes.flatMap(({ path, kind }) =>
      kind.type === 'delete' || kind.move_path ? resolve(cwd, path) : [],
    );
    return { kind: 'write', tool: 'apply_patch', input: { changes }, paths, ...(removes.length > 0 && { removes }) };
  }

  #endOf({ status, error }: EndedTurn): TurnEnd {
    if (status === 'completed') return { outcome: 'finished', text: this.#lastWords };
    const kind = JSON.stringify(error?.codexErrorInfo ?? '');
    // Unlike these, a `SpendLimitExceeded` lasts until somebody raises the limit, so they must be told.
    if (/(?:usage|rate)LimitExceeded|:429\b/.test(kind)) return { outcome: 'limit', resetAt: this.#resetAt };
    const said = oneLine(error?.message ?? `Its turn was ${status}.`, 500);
    const message = /unauthorized|:401\b/.test(kind)
      ? `Codex has no login that works (${said}). ${LOGIN_FIX} Then resume the job.`
      : `Codex failed: ${said}`;
    return {
      outcome: 'failed',
      message,
      passing: /overloaded|Unavailable|internalServer|ConnectionFailed|Disconnected|:5\d\d\b/i.test(kind),
    };
  }
}
