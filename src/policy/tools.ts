import type { Action } from '../core/action.ts';
import type { Effects } from './effects.ts';
import { touchFile } from './file-tools.ts';
import { lists } from './programs/options.ts';
import { destroysData } from './programs/sql.ts';
import type { RuleId } from './rules/catalog.ts';
import { DESTROYS } from './rules/rule.ts';
import { Interpreter } from './shell/interpreter.ts';

type Input = Action['input'];

const THINKING = `
  Agent Task TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop ToolSearch Skill SlashCommand
  AskUserQuestion ExitPlanMode EnterPlanMode BashOutput AgentOutput KillShell KillBash ReportFindings StructuredOutput Sleep
  update_plan write_todos todowrite todoread think request_user_input activate_skill
  memory_search memory_get ask_user progress_card session_status sessions_yield agents_list agents_wait tool_search
  tool_describe get_goal create_goal update_goal theme`;
const READING = `
  WebSearch web_search google_web_search x_search LSP ListMcpResourcesTool ReadMcpResourceTool view_image image pdf
  sessions_list sessions_history sessions_search conversations_list transcripts github_identity_status
  ListAgents ListPeers CronList ReadNotifications RefreshMcpTools ReadMcpResourceDirTool WaitForMcpServers
  rlm_read rlm_introspect guardspine_status guardspine_audit_log`;
/** Claude Code's teams, timers and worktrees end with its process, and each call that they lead to passes the gate. */
const ROUTINE = `
  TeamCreate TeamDelete Workflow EnterWorktree ExitWorktree ScheduleWakeup CronCreate CronDelete Monitor
  PushNotification SendUserMessage SendUserFile ProposeGoal ProposeSkills
  sessions_send sessions_spawn subagents conversations_send conversations_turn tts image_generate dashboard canvas`;
const POWERFUL = `
  RemoteTrigger Artifact Projects
  automations cron browser nodes portal mobile_ui sessions skill_workshop terminal computer`;
/** Deputy's own tools decide nothing for a person, and the jobs that they start have their own gate. */
const OWN = /^(?:claude_delegate$|(?:deputy|guardspine|octopus|rlm)_)/;
const LOOKS =
  /^(?:list|get|status|read|search|inspect|info|describe|poll|log|runs|tabs|snapshot|screenshot|config\.schema\S*)$/;
const MODERATES = /delete|ban|kick|timeout|role|remove|permission/i;
const CHANGES_DATA =
  /(?:^|;)\s{0,80}(?:insert\s+into|update\s+\S+\s+set|(?:alter|create)\s+(?:table|user|role)|grant\s)/i;
const MAX_INPUT_DEPTH = 8;

/** Judges a tool that is no shell, file or fetch tool. `namedByUser` says that one of the user's rules gives its tier. */
export function judgeTool({ tool, input }: Action, effects: Effects, namedByUser: boolean): void {
  const known = knownRule(tool, input);
  const spoken = typeof input.action === 'string' ? `${tool} ${input.action}`.slice(0, 256) : tool;
  if (!namedByUser) effects.findings.raise(known ?? 'tool.unknown', spoken);
  if (known === 'tool.think' || OWN.test(tool)) return;
  if (known === 'deputy.host' && /deputy/i.test(JSON.stringify(input))) effects.findings.raise('deputy.command', tool);
  const destroys = !known && DESTROYS.test(spoken.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_.-]/g, ' '));
  if (destroys && !namedByUser) effects.findings.raise('tool.destructive', tool);
  const access = destroys
    ? 'remove-tree'
    : /write|edit|create|move|save|append/i.test(spoken) && !known
      ? 'write'
      : 'read';
  // What is typed into a terminal is a command.
  const typed = tool === 'terminal' || tool === 'process';
  for (const [key, value] of stringsOf(input, '', 0)) {
    const { workspace } = effects.place;
    if (/^(?:command|cmd|script)$/i.test(key) || (typed && /^(?:data|text|literal)$/.test(key))) {
      new Interpreter(effects).judge(value, workspace);
    } else if (!known && /^(?:sql|query|statement)s?$/i.test(key)) {
      if (destroysData(value)) effects.findings.raise('database.destroy', value);
      else if (CHANGES_DATA.test(value)) effects.findings.raise('database.change', value);
    } else if (!known && /^(?:method|verb|operation|op)$/i.test(key)) {
      if (DESTROYS.test(value.slice(0, 256).replaceAll('_', '-'))) effects.findings.raise('tool.destructive', value);
    } else if (/^(?:url|uri|\w+Url|\w+_url)s?$/.test(key) || value.startsWith('file://')) {
      judgeUrl(value, effects, namedByUser || known ? undefined : 'network.fetch');
    } else if (
      /path|file|dir|folder|source|destination|media|attachment|image|pdf/i.test(key) &&
      !value.includes('://')
    ) {
      touchFile(effects, access, value);
    }
  }
}

/** Without `rule`, reaching a host is the tool's purpose, and only which host it is matters. */
export function judgeUrl(url: string, effects: Effects, rule: RuleId | undefined): void {
  const parsed = URL.parse(url);
  if (parsed?.protocol === 'file:') {
    effects.findings.raise('file.read');
    touchFile(effects, 'read', decodeURIComponent(parsed.pathname));
  } else if (rule) {
    effects.reach(parsed?.host ? parsed.href : url, rule);
  } else if (parsed?.hostname) {
    effects.name(parsed.hostname);
  }
}

function knownRule(tool: string, { action, runtime, isolation }: Input): RuleId | undefined {
  const looks = typeof action === 'string' && LOOKS.test(action);
  // Such a subagent works in the cloud, where no hook of ours sees its calls.
  if (lists('Agent Task', tool) && isolation === 'remote') return 'agent.remote';
  if (lists(THINKING, tool)) return 'tool.think';
  if (lists(READING, tool)) return 'tool.read';
  if (tool === 'sessions_spawn' && runtime === 'acp') return 'agent.start';
  if (lists(ROUTINE, tool) || OWN.test(tool)) return 'tool.routine';
  if (tool === 'message') return MODERATES.test(String(action)) ? 'tool.powerful' : 'tool.routine';
  if (tool === 'process') return looks ? 'tool.read' : 'tool.routine';
  if (tool === 'secrets') return action === 'list' ? 'tool.read' : 'secret.store';
  if (lists('gateway plugins openclaw', tool))
    return looks ? 'tool.read' : action === 'config.get' ? 'tool.powerful' : 'deputy.host';
  if (lists(POWERFUL, tool)) return looks ? 'tool.read' : 'tool.powerful';
  return undefined;
}

/** Every string of an input, with the key that it stands under. */
function stringsOf(value: unknown, key: string, depth: number): [string, string][] {
  if (typeof value === 'string') return [[key, value]];
  if (typeof value !== 'object' || value === null || depth > MAX_INPUT_DEPTH) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    stringsOf(inner, Array.isArray(value) ? key : name, depth + 1),
  );
}
