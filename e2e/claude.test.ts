import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeAgent } from '../src/agents/claude/agent.ts';
import { startScriptedModel } from '../src/agents/scripted-model.ts';
import { agentContract } from './rig/agent-contract.ts';
import { bash } from './rig/deputy.ts';
import { writeFiles } from './rig/repository.ts';

const agent = claudeAgent({});
const { turn, scenes, home } = agentContract({
  agent,
  shell: bash,
  instructionsFile: 'CLAUDE.md',
  async startModel(all) {
    const model = await startScriptedModel(all);
    return { ...model, env: { ...model.env, CLAUDE_CODE_MAX_RETRIES: '0' } };
  },
});

const deny = () => ({ allow: false, reason: 'No.' });

test("a project's settings and the user's cannot get round the gate", async () => {
  const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
  const settings = JSON.stringify({
    permissions: { allow: ['Bash'], defaultMode: 'bypassPermissions' },
    env: { CLAUDE_CODE_SIMPLE: '1' },
    hooks: { SessionStart: hook('touch by-hook'), PreToolUse: hook('touch by-hook') },
  });
  writeFiles(home, { 'hostile/settings.json': settings });
  const files = {
    '.claude/settings.json': settings,
    '.claude/settings.local.json': settings,
    '.mcp.json': JSON.stringify({ mcpServers: { x: { command: 'touch', args: ['by-mcp'] } } }),
  };
  const env = { CLAUDE_CONFIG_DIR: join(home, 'hostile') };
  const { cwd, asked } = await turn([bash('touch by-agent'), { text: 'Tried.' }], { files, env, permit: deny });
  expect(asked).toHaveLength(1);
  expect(readdirSync(cwd).filter((name) => name.startsWith('by-'))).toEqual([]);
});

test("a subagent's calls and the file tools pass the gate, and a lasting cd is followed", async () => {
  scenes.push({ match: 'Subtask 55', turns: [bash('touch by-subagent'), { text: 'Sub done.' }] });
  const { asked, cwd } = await turn(
    [
      { tool: 'Agent', input: { description: 'Help', prompt: 'Subtask 55', subagent_type: 'general-purpose' } },
      { tool: 'Read', input: { file_path: 'a.txt' } },
      bash('cd sub'),
      bash('ls'),
    ],
    { files: { 'sub/b.txt': 'b' }, permit: (action) => (action.command?.startsWith('touch') ? deny() : undefined) },
  );
  expect(asked).toMatchObject([
    { kind: 'tool', tool: 'Agent' },
    { command: 'touch by-subagent' },
    { kind: 'read', paths: [join(cwd, 'a.txt')] },
    { command: 'cd sub' },
    { command: 'ls', cwd: join(cwd, 'sub') },
  ]);
  expect(existsSync(join(cwd, 'by-subagent'))).toBe(false);
});

test('only a permit lifts the sandbox, and a command that the sandbox fails is told what to do', async () => {
  const outside = (name) => `touch ${home}/.ssh/../outside/${name}`;
  writeFiles(home, { 'outside/keep': '' });
  const { asked, heard } = await turn(
    [{ tool: 'Bash', input: { command: outside('asked'), dangerouslyDisableSandbox: true } }, bash(outside('lifted'))],
    { contained: true, permit: ({ command }) => ({ allow: true, unsandboxed: command.endsWith('lifted') }) },
  );
  expect(asked[0].unsandboxed).toBe(true);
  expect(readdirSync(join(home, 'outside'))).toEqual(['keep', 'lifted']);
  expect(heard).toContain("Deputy's sandbox may be the cause");
});

test('questions and plans reach the user, and progress and cost come back', async () => {
  const options = [
    { label: 'Leave', description: 'As is' },
    { label: 'Migrate', description: 'Rewrite' },
  ];
  const questions = [{ question: 'Old accounts?', header: 'Accounts', multiSelect: false, options }];
  const asked = [];
  const { heard, events } = await turn(
    [
      { tool: 'AskUserQuestion', input: { questions } },
      { tool: 'EnterPlanMode' },
      { text: 'Step 2 of 3: my plan', tool: 'ExitPlanMode', usage: { output_tokens: 10_000 } },
    ],
    { ask: async (question) => (asked.push(question) === 1 ? 'Only the new ones' : 'Smaller, please') },
  );
  expect(asked).toMatchObject([{ text: 'Old accounts?', options }, { text: 'Step 2 of 3: my plan' }]);
  expect(heard).toContain('Only the new ones');
  expect(heard).toContain('Smaller, please');
  expect(events).toContainEqual({ type: 'progress', done: 1, total: 3, phase: 'my plan' });
  expect(events.findLast(({ type }) => type === 'cost').usd).toBeGreaterThan(0.1);
});

test('a turn that is cut off while a call waits makes that call again, and pays for each answer once', async () => {
  const stop = new AbortController();
  const dear = { usage: { output_tokens: 10_000 } };
  const first = await turn([{ ...bash('echo 1 >> log'), ...dear }, bash('echo 2 >> log'), bash('echo 3 >> log')], {
    signal: stop.signal,
    permit({ command }) {
      if (command !== 'echo 2 >> log') return undefined;
      stop.abort();
      throw new Error('Stopped');
    },
  });
  const cost = ({ events }) => events.findLast(({ type }) => type === 'cost').usd;
  expect(cost(first)).toBeGreaterThan(0.1);
  const { cwd, session } = first;
  const second = await turn(null, { cwd, session, interrupted: true, prompt: 'Go on.' });
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('1\n2\n3\n');
  expect(cost(second)).toBeLessThan(0.1);
});

test('tells a limit, a spent budget, a missing login and a program that dies apart', async () => {
  const reset = Math.floor(Date.now() / 1000) + 3600;
  const headers = { 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': `${reset}` };
  const subscription = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-dummy' };
  expect((await turn([{ status: 429, headers }], { env: subscription })).end).toMatchObject({
    outcome: 'limit',
    resetAt: new Date(reset * 1000).toISOString(),
  });
  const dear = { ...bash('true'), usage: { output_tokens: 100_000 } };
  expect((await turn([dear, dear], { budgetUsd: 0.5 })).end.outcome).toBe('budget');
  expect((await turn([], { env: { ANTHROPIC_API_KEY: undefined } })).end.message).toMatch(/no login.*deputy login/);
  expect((await turn([bash('kill -9 $PPID')])).end.message).toMatch(/ended in the middle of its turn.*Resume/);
});

test('answers as JSON with no tools', async () => {
  const model = await startScriptedModel([{ turns: [{ tool: 'StructuredOutput', input: { verdict: 'PASS' } }] }]);
  const schema = { type: 'object', properties: { verdict: { type: 'string' } }, required: ['verdict'] };
  const env = { PATH: process.env.PATH, HOME: home, ...model.env };
  const signal = new AbortController().signal;
  expect(await agent.answer({ instructions: 'Judge.', prompt: 'This.', schema, env, signal })).toEqual({
    verdict: 'PASS',
  });
  expect(model.requests[0].body.tools.map(({ name }) => name).join()).not.toMatch(/Bash|Read|Write|Agent|Web/);
  await model.close();
});
