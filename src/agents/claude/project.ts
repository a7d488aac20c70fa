import { join } from 'node:path';
import type { Options } from '@anthropic-ai/claude-agent-sdk';
import type { Action } from '../../core/action.ts';
import type { Turn } from '../../core/agent.ts';
import { readPrompt } from '../../process/prompt.ts';
import { Guide, wordsOf } from '../guide.ts';

/** Claude Code moves a hook's words to a file of its own past 10,000 characters, and a read of that is a question. */
const MAX_NOTE = 9000;

/** Points Claude Code at the project's profile, and away from everything in the clone. */
export function projectOptions({ profile, mcp = [] }: Pick<Turn, 'profile' | 'mcp'>) {
  // A command line is open to every process, so the tokens go by the environment.
  const variable = (index: number): string => `DEPUTY_MCP_${index}`;
  const servers = mcp.map(({ name, relay }, index) => {
    const headers = { Authorization: `Bearer \${${variable(index)}}` };
    return [name, { type: 'http', url: relay.url, headers }] as const;
  });
  const options: Options = {
    mcpServers: Object.fromEntries(servers),
    ...(profile && {
      settingSources: ['user', 'project'],
      projectConfigRoot: profile.folder,
      additionalDirectories: [profile.folder],
    }),
  };
  return {
    options,
    settings: profile && { claudeMdExcludes: [`${profile.clone.replace(/[\\*?[\]{}()!+@]/g, '\\$&')}/**`] },
    env: {
      ...Object.fromEntries(mcp.map(({ relay }, index) => [variable(index), relay.token])),
      // Loads the profile's CLAUDE.md, for subagents too.
      CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
    },
  };
}

/** Returns what to tell the session, or one of its subagents, along with an action. */
export function guidanceNotes({ profile, cwd }: Turn): (action: Action, subagent?: string) => string {
  const guides = new Map<string | undefined, Guide>();
  return (action, subagent) => {
    if (!profile) return '';
    const guide = guides.get(subagent) ?? new Guide(profile);
    guides.set(subagent, guide);
    const reached = guide.reachedBy(action, cwd);
    const whole = reached.map(wordsOf).join('\n\n');
    if (whole.length <= MAX_NOTE) return whole;
    return readPrompt('project/read-first', { files: reached.map(({ file }) => join(profile.clone, file)).join(', ') });
  };
}

/** Claude Code reads each `@path` in a skill's arguments with no tool call. A full-width sign means the same to a model. */
export function withoutFileArguments(input: Record<string, unknown>): Record<string, unknown> {
  return typeof input.args === 'string' ? { ...input, args: input.args.replace(/(?<!\w)@/g, '＠') } : input;
}
