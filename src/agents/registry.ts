import type { Agent, AgentStatus } from '../core/agent.ts';
import type { Config } from '../core/config.ts';
import { DeputyError } from '../core/errors.ts';
import { acpAgent } from './acp/agent.ts';
import { geminiProfile } from './acp/gemini.ts';
import { configuredProfile } from './acp/profile.ts';
import { claudeAgent } from './claude/agent.ts';
import { claudeTuiAgent } from './claude-tui/agent.ts';
import { codexAgent } from './codex/agent.ts';

type Settings = Config['agents'];
type NamedStatus = AgentStatus & { name: string; warning?: string };

/** Every agent that a job can name, installed or not, the default first. */
export function allAgents({ claude, codex, gemini, acp }: Settings): Map<string, Agent> {
  return new Map([
    ['claude', claudeAgent(claude)],
    ['codex', codexAgent(codex)],
    ['gemini', acpAgent(geminiProfile(gemini))],
    ['claude-tui', claudeTuiAgent(claude)],
    ...Object.entries(acp).map(([name, settings]) => [name, acpAgent(configuredProfile(name, settings))] as const),
  ]);
}

export function agentNamed(settings: Settings, name: string): Agent {
  const agents = allAgents(settings);
  const agent = agents.get(name);
  if (agent) return agent;
  const names = [...agents.keys()].join(', ');
  throw new DeputyError('input', `There is no agent ${JSON.stringify(name)}. Use one of: ${names}.`);
}

export function agentStatuses(settings: Settings, env: Record<string, string>): Promise<NamedStatus[]> {
  return Promise.all(
    [...allAgents(settings)].map(async ([name, agent]) => {
      const status = await agent.status(env);
      return { name, ...status, warning: versionWarning(status.version, agent.testedVersion) };
    }),
  );
}

/** These programs change their tools and settings between minor versions, and the gate rests on both. */
function versionWarning(version: string | undefined, tested: string | undefined): string | undefined {
  const minor = (full: string): string => full.split('.', 2).join('.');
  if (!version || !tested || minor(version) === minor(tested)) return undefined;
  return `Deputy's gate is tested with version ${tested}, not ${version}. Install ${tested} to be sure that it holds.`;
}
