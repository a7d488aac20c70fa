import type {
  CanUseTool,
  HookCallback,
  HookJSONOutput,
  Options,
  PermissionResult,
} from '@anthropic-ai/claude-agent-sdk';
import type { Turn } from '../../core/agent.ts';
import { messageOf } from '../../core/errors.ts';
import { sandboxAdvice, withForwardedPorts } from '../../process/sandbox.ts';
import { claudeAction } from './action.ts';
import { answerQuestions, reviewPlan } from './questions.ts';

/** Just under the longest that a timer can be set for. An approval expires by its own clock long before. */
export const HOOK_TIMEOUT_SECONDS = 24 * 86_400;

type Decide = (
  tool: string,
  input: Record<string, unknown>,
  cwd: string,
  own: AbortSignal,
) => Promise<PermissionResult>;

/** Settles one tool call: a question goes to the user, and anything else to the gate. */
export function decider(turn: Turn, lastWords: () => string): Decide {
  const { containment } = turn;
  return async (tool, input, cwd, own) => {
    const signal = AbortSignal.any([own, turn.signal]);
    try {
      if (tool === 'AskUserQuestion') return await answerQuestions(turn, input, signal);
      if (tool === 'ExitPlanMode') return await reviewPlan(turn, input, lastWords(), signal);
      const action = claudeAction(tool, input, { workspace: turn.cwd, cwd, contained: containment !== undefined });
      const permit = await turn.permit(action, signal);
      if (!permit.allow) return { behavior: 'deny', message: permit.reason };
      if (action.kind !== 'shell' || !containment) return { behavior: 'allow', updatedInput: input };
      // The model can set this flag itself, so it is overwritten on every call.
      const command = permit.unsandboxed
        ? action.command
        : withForwardedPorts(action.command, containment.forwardPorts);
      return { behavior: 'allow', updatedInput: { ...input, command, dangerouslyDisableSandbox: permit.unsandboxed } };
    } catch (error) {
      // A denial would go into the session, where the call must stay open to be made again.
      if (turn.signal.aborted) return new Promise(() => {});
      return { behavior: 'deny', message: `Deputy could not judge this call, so it did not run: ${messageOf(error)}` };
    }
  };
}

export function preToolUseOutput(result: PermissionResult): HookJSONOutput {
  const detail =
    result.behavior === 'allow' ? { updatedInput: result.updatedInput } : { permissionDecisionReason: result.message };
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: result.behavior, ...detail } };
}

export function failureOutput(error: string): HookJSONOutput {
  const additionalContext = sandboxAdvice(error);
  return additionalContext ? { hookSpecificOutput: { hookEventName: 'PostToolUseFailure', additionalContext } } : {};
}

/**
 * The two callbacks that hold every tool call for the gate. The hook sees each call and decides. `canUseTool` is asked
 * next, and lets through only what the hook passed: so a hook that has been silenced denies everything.
 */
export function gatekeeper(turn: Turn, lastWords: () => string): Pick<Options, 'hooks' | 'canUseTool'> {
  const passed = new Map<string, Record<string, unknown>>();
  const decide = decider(turn, lastWords);

  const beforeCall: HookCallback = async (call, _, { signal }) => {
    if (call.hook_event_name !== 'PreToolUse') return {};
    const result = await decide(call.tool_name, call.tool_input as Record<string, unknown>, call.cwd, signal);
    if (result.behavior === 'allow') passed.set(call.tool_use_id, result.updatedInput ?? {});
    return preToolUseOutput(result);
  };

  const canUseTool: CanUseTool = async (tool, input, { toolUseID, signal }) => {
    // The sandbox's own question, which no hook sees.
    if (tool === 'SandboxNetworkAccess') return decide(tool, input, turn.cwd, signal);
    const updatedInput = passed.get(toolUseID);
    passed.delete(toolUseID);
    return updatedInput
      ? { behavior: 'allow', updatedInput }
      : { behavior: 'deny', message: 'It has not passed the gate.' };
  };

  const afterFailure: HookCallback = async (call) =>
    call.hook_event_name === 'PostToolUseFailure' ? failureOutput(call.error) : {};

  return {
    canUseTool,
    hooks: {
      PreToolUse: [{ hooks: [beforeCall], timeout: HOOK_TIMEOUT_SECONDS, onFailure: 'block' }],
      ...(turn.containment && { PostToolUseFailure: [{ matcher: 'Bash', hooks: [afterFailure] }] }),
    },
  };
}
