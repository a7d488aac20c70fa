import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../../core/config.ts';
import { replaceFileSync } from '../../process/replace-file.ts';
import { findProgram } from '../program.ts';
import { TOOL_SERVER } from '../tools/server.ts';
import { ALL_TOOLS } from '../tools/toolbox.ts';
import type { Profile } from './profile.ts';

const INSTALL =
  'Install Gemini CLI with `npm i -g @google/gemini-cli` and run `deputy init` again, or set "agents.gemini.path".';
/** Just under the longest that a timer can be set for. An approval expires by its own clock long before. */
const TOOL_TIMEOUT_MS = 24 * 86_400_000;

/** A folder's settings win over the user's. Gemini fills in the variables, so that every job can share the file. */
const SETTINGS = {
  // Gemini runs `ls` and `cat` without asking, whatever its policy says. So none of its own tools is even registered.
  tools: {
    core: ALL_TOOLS.map(({ name }) => `mcp_${TOOL_SERVER}_${name}`),
    discoveryCommand: '',
    sandbox: false,
    useRipgrep: false,
  },
  mcp: { serverCommand: '' },
  mcpServers: {
    [TOOL_SERVER]: {
      command: '$DEPUTY_NODE',
      args: ['$DEPUTY_RELAY'],
      env: { DEPUTY_TOOLS: '$DEPUTY_TOOLS' },
      timeout: TOOL_TIMEOUT_MS,
      trust: true,
    },
  },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false, autoMemory: false },
  general: { enableAutoUpdate: false, checkpointing: { enabled: false } },
  context: { includeDirectoryTree: false },
  ide: { enabled: false },
};

export function geminiProfile({ path, model: usual }: Config['agents']['gemini']): Profile {
  return {
    title: 'Gemini CLI',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL'],
    testedVersion: '0.72.0',
    readsGeminiMd: true,
    disarmed: true,
    choices: { efforts: [] },
    payingKey: (env) => (env.GEMINI_API_KEY ? 'GEMINI_API_KEY' : undefined),
    loginFix: 'Run `gemini` and log in; or export GEMINI_API_KEY and run `deputy init` again.',
    loginPrompt: /visit the following URL/,
    payer: (env) =>
      env.GEMINI_API_KEY ? 'by the token to the API key from GEMINI_API_KEY' : 'to the login of Gemini CLI',
    launch: (_, env, tools, model = usual) => ({
      program: findProgram(path ?? 'gemini', env, INSTALL),
      args: [
        '--acp',
        '--approval-mode=default',
        '--extensions=none',
        `--allowed-mcp-server-names=${tools ? TOOL_SERVER : 'none'}`,
        ...(model ? [`--model=${model}`] : []),
      ],
      cwd: ownFolder(env),
      env: {
        ...env,
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_RESTRICTED_MODE: 'false',
        GEMINI_CLI_NO_RELAUNCH: 'true',
        NO_BROWSER: 'true',
        ...(tools && { DEPUTY_NODE: tools.command, DEPUTY_RELAY: tools.script, DEPUTY_TOOLS: tools.address }),
      },
      mcpServers: [],
    }),
  };
}

/**
 * Gemini takes MCP tools only in a folder that it trusts, and obeys whatever such a folder says. So it never runs in
 * the clone, nor in temp, both of which a job can write.
 */
function ownFolder(env: Record<string, string>): string {
  const folder = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), '.gemini', 'deputy');
  const file = join(folder, '.gemini', 'settings.json');
  // Without a chosen kind of login, Gemini starts a session on a key but refuses to load one.
  const login = env.GEMINI_API_KEY && { security: { auth: { selectedType: 'gemini-api-key' } } };
  replaceFileSync(file, JSON.stringify({ ...SETTINGS, ...login }, null, 2));
  return folder;
}
