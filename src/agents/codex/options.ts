import { realpathSync } from 'node:fs';
import { z } from 'zod';
import type { Tool } from '../tools/tool.ts';

/** Each of these acts without asking, or outside Deputy's sandbox. Deputy's `run_command` stands in for the shell. */
const UNFIT_FEATURES = [
  'shell_tool',
  'unified_exec',
  'unified_exec_tty',
  'shell_snapshot',
  'view_image',
  'multi_agent',
  'multi_agent_v2',
  'hooks',
  'plugins',
  'apps',
  'browser_use',
  'computer_use',
  'image_generation',
  'skill_mcp_dependency_install',
  'tool_suggest',
  'goals',
  'memories',
  'unbounded_connection_retries',
];

const NAMESPACE = 'deputy';

export function hardeningFlags(cwd: string): string[] {
  const folders = [...new Set([cwd, realpathSync(cwd)])];
  return [
    ...UNFIT_FEATURES.map((name) => `features.${name}=false`),
    'agents.enabled=false',
    'web_search="disabled"',
    'notify=[]',
    'check_for_update_on_startup=false',
    'tools.update_plan.enabled=true',
    // Called from a script, a tool that waits for a person would have the model poll for hours.
    `features.code_mode.direct_only_tool_namespaces=["${NAMESPACE}"]`,
    // Otherwise Codex trusts the folder, obeys its configuration, and writes that into the user's own.
    `projects={${folders.map((path) => `${JSON.stringify(path)}={trust_level="untrusted"}`).join(',')}}`,
  ].flatMap((setting) => ['-c', setting]);
}

export function dynamicTools(tools: Tool[]): object[] {
  const functions = tools.map(({ name, description, input }) => ({
    type: 'function',
    name,
    description,
    inputSchema: z.toJSONSchema(input),
  }));
  return [
    { type: 'namespace', name: NAMESPACE, description: 'Commands, and questions to the developer.', tools: functions },
  ];
}
