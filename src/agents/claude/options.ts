import { join } from 'node:path';
import type { Options, Settings } from '@anthropic-ai/claude-agent-sdk';
import type { Turn } from '../../core/agent.ts';
import type { Door } from './door.ts';
import type { ClaudeSettings } from './program.ts';
import { projectOptions } from './project.ts';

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
  'PowerShell',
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
  | 'cwd'
  | 'instructions'
  | 'profile'
  | 'mcp'
  | 'session'
  | 'interrupted'
  | 'env'
  | 'sandbox'
  | 'commandLimitMs'
  | 'budgetUsd'
>;

export function turnOptions(settings: ClaudeSettings, turn: TurnSettings, door: Pick<Door, 'variables'>): Options {
  const { cwd, session } = turn;
  const project = projectOptions(turn);
  const pinned = { ...commandVariables(turn), ...door.variables };
  const env = {
    ...turn.env,
    ...project.env,
    ...pinned,
    // Its notes would be about a clone that is soon gone.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  };
  const hardened = hardenedOptions(settings, env);
  const own = hardened.settings as Settings;
  return {
    ...hardened,
    ...project.options,
    // The `env` of a settings file wins over the process's own, and ours over the user's and the project's.
    settings: { ...own, ...project.settings, env: { ...own.env, ...pinned } },
    cwd,
    // With a snapshot, a resumed session would keep the instructions of its first turn.
    systemPrompt: { type: 'preset', preset: 'claude_code', append: turn.instructions, snapshot: false },
    disallowedTools: UNFIT_TOOLS,
    maxBudgetUsd: turn.budgetUsd,
    resume: session?.id,
    resumeSessionAt: turn.interrupted ? session?.settledAt : undefined,
    // Its commands go through the door, into the job's own.
    sandbox: { enabled: false },
  };
}

function commandVariables({ sandbox, commandLimitMs }: TurnSettings): Record<string, string> {
  const limit = String(Math.ceil(commandLimitMs));
  return {
    BASH_DEFAULT_TIMEOUT_MS: limit,
    BASH_MAX_TIMEOUT_MS: limit,
    // Each command leaves word there of the folder that it ended in.
    CLAUDE_CODE_TMPDIR: join(sandbox.own, 'agent'),
    // Claude Code would answer some commands itself, outside the sandbox.
    CLAUDE_CODE_DISABLE_IN_PROCESS_SHELL_READS: '1',
    // The first model call need not wait for the sandbox.
    CLAUDE_CODE_DISABLE_SHELL_HEAD_START: '1',
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '0',
    // Its text would be added to every command.
    CLAUDE_ENV_FILE: '',
  };
}
