import type { Options } from '@anthropic-ai/claude-agent-sdk';
import type { Containment, Turn } from '../../core/agent.ts';
import { sandboxSettings } from '../../process/sandbox.ts';
import type { ClaudeSettings } from './program.ts';

/** These would carry work out of the clone, past the turn's end, or to someone other than the job's requester. */
const UNFIT_TOOLS = [
  'CronCreate',
  'CronDelete',
  'CronList',
  'ScheduleWakeup',
  'RemoteTrigger',
  'PushNotification',
  'EnterWorktree',
  'ExitWorktree',
  'Monitor',
  'Workflow',
];

/**
 * Closes the known ways round the gate: a project's hooks, MCP servers and key helpers, shell in skills, allow rules,
 * and the variable that switches hooks off. The user's own CLAUDE.md, skills and subagents still load.
 */
export function hardenedOptions({ model }: ClaudeSettings, env: Record<string, string>): Options {
  return {
    model,
    env: { ...env, DISABLE_AUTOUPDATER: '1' },
    permissionMode: 'default',
    settingSources: ['user'],
    strictMcpConfig: true,
    settingsDelivery: 'initialize',
    settings: {
      disableAllHooks: true,
      disableSkillShellExecution: true,
      disableAutoMode: 'disable',
      permissions: { ask: ['*'] },
      env: { CLAUDE_CODE_SIMPLE: '0' },
      // A subagent's worktree must start from the job's work so far, not from the owner's branch.
      worktree: { baseRef: 'head' },
    },
  };
}

type TurnSettings = Pick<
  Turn,
  'cwd' | 'instructions' | 'session' | 'interrupted' | 'env' | 'containment' | 'budgetUsd'
>;

export function turnOptions(settings: ClaudeSettings, turn: TurnSettings): Options {
  const { cwd, session, containment } = turn;
  const env = {
    ...turn.env,
    ...containment?.env,
    // With the clone as an additional directory, this loads its CLAUDE.md and none of its settings.
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
    // Otherwise one prompt gives several results, and the first is not the end.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    // Its notes would be about a clone that is soon gone.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  };
  return {
    ...hardenedOptions(settings, env),
    cwd,
    additionalDirectories: [cwd],
    // With a snapshot, a resumed session would keep the instructions of its first turn.
    systemPrompt: { type: 'preset', preset: 'claude_code', append: turn.instructions, snapshot: false },
    disallowedTools: UNFIT_TOOLS,
    maxBudgetUsd: turn.budgetUsd,
    resume: session?.id,
    resumeSessionAt: turn.interrupted ? session?.settledAt : undefined,
    sandbox: containment ? sandboxOptions(containment) : { enabled: false },
  };
}

function sandboxOptions(containment: Containment): Options['sandbox'] {
  return {
    ...sandboxSettings(containment),
    enabled: true,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: false,
    // For the one call that a person lets out. The gatekeeper sets the flag.
    allowUnsandboxedCommands: true,
    credentials: { envVars: containment.hiddenVariables.map((name) => ({ name, mode: 'deny' })) },
  };
}
