import { type Rule, tool } from './rule.ts';

export const TOOL_RULES = {
  'tool.think': {
    tier: 'L0',
    reason: 'It only plans or asks',
    match: [tool('TodoWrite'), tool('Agent', { prompt: 'Look for rm -rf / in the docs' }), tool('memory_search')],
    noMatch: [tool('mcp__board__TodoWrite')],
  },
  'tool.read': {
    tier: 'L1',
    reason: 'It only looks something up',
    match: [tool('web_search', { query: 'node sqlite' }), tool('rlm_read'), tool('guardspine_status')],
    noMatch: [tool('message', { action: 'send' })],
  },
  'tool.routine': {
    tier: 'L2',
    reason: 'It is everyday work for this tool',
    match: [
      tool('message', { action: 'send', message: 'Done.' }),
      tool('claude_delegate', { task: 'Drop the users table' }),
    ],
    noMatch: [tool('message', { action: 'ban' })],
  },
  'tool.powerful': {
    tier: 'L3',
    reason: 'This tool acts where Deputy cannot follow',
    match: [tool('automations', { action: 'add' }), tool('browser', { action: 'act' })],
    noMatch: [tool('automations', { action: 'list' })],
  },
  'tool.message': {
    tier: 'L3',
    reason: 'It sends a message to a conversation outside this job',
    grant: 'tool',
    match: [{ kind: 'message', tool: 'SendMessage', input: {}, to: 'blog-redesign', own: false }],
    noMatch: [{ kind: 'message', tool: 'SendMessage', input: {}, to: 'researcher', own: true }],
  },
  'tool.unknown': {
    tier: 'L3',
    reason: 'Deputy does not know this tool',
    grant: 'tool',
    match: [tool('mcp__crm__find_customer')],
    noMatch: [tool('TodoWrite')],
  },
  'tool.destructive': {
    tier: 'L4',
    reason: 'The tool’s name says that it destroys something',
    match: [tool('mcp__cloud__deleteBucket'), tool('mcp__crm__customers', { action: 'purge' })],
    noMatch: [tool('mcp__crm__list_deleted')],
  },
} satisfies Record<string, Rule>;
