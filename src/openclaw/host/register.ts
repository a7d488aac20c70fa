import type { Client } from '../../client/client.ts';
import type { PluginApi } from '../api.ts';
import { toolCallCaller } from '../caller.ts';
import { actionOf, isWrapper } from './action.ts';
import { Guard } from './guard.ts';
import { STATUS_TOOL, statusTool } from './status-tool.ts';

/** The longest that OpenClaw lets a hook take. */
const HOOK_TIMEOUT_MS = 600_000;
/** OpenClaw does not tell a hook that it has given up. Stopping first withdraws the approval, so none is left to allow. */
const WAIT_MS = HOOK_TIMEOUT_MS - 10_000;
const REMEMBERED_SESSIONS = 200;

/** Puts OpenClaw's own tool calls through the gate. */
export function registerHostGate(api: PluginApi, client: Client): void {
  const guard = new Guard(client, api.logger);
  const workspaceOf = (agentId = 'main'): string =>
    api.runtime.agent.resolveAgentWorkspaceDir(api.runtime.config.current(), agentId);

  /** By session: what its turn was asked, which the council weighs the turn's calls against. */
  const requests = new Map<string | undefined, string>();
  api.on('before_prompt_build', async ({ prompt, currentUserMessage }, { sessionKey }) => {
    // So that the last good mode is known even if the file breaks before the first tool call.
    guard.settings();
    requests.delete(sessionKey);
    requests.set(sessionKey, currentUserMessage || prompt);
    if (requests.size > REMEMBERED_SESSIONS) requests.delete(requests.keys().next().value);
    return undefined;
  });

  api.on(
    'before_tool_call',
    async (event, context) => {
      if (isWrapper(event)) return undefined;
      const call = {
        action: actionOf(event),
        workspace: workspaceOf(context.agentId),
        request: requests.get(context.sessionKey) ?? '',
        caller: toolCallCaller(context),
      };
      const signals = [AbortSignal.timeout(WAIT_MS), context.abortSignal].flatMap((signal) => signal ?? []);
      const permit = await guard.permit(call, AbortSignal.any(signals));
      return permit.allow ? undefined : { block: true, blockReason: permit.reason };
    },
    { timeoutMs: HOOK_TIMEOUT_MS },
  );

  api.registerTool((context) => statusTool(guard, client, context, context.workspaceDir ?? workspaceOf()), {
    name: STATUS_TOOL,
  });
}
