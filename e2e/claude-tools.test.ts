import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { claudeAction } from '../src/agents/claude/action.ts';
import { claudeProgram } from '../src/agents/claude/program.ts';
import { startScriptedModel } from '../src/agents/scripted-model.ts';
import { createPolicy } from '../src/policy/classify.ts';
import { testPlace } from '../src/policy/examples.ts';

test('the policy knows every tool that the bundled Claude Code offers', async () => {
  const model = await startScriptedModel([]);
  const home = mkdtempSync(join(tmpdir(), 'claude-tools-'));
  // With the tools that a user's settings can switch on.
  const extras = { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1', CLAUDE_CODE_ENABLE_TASKS: '1' };
  const env = { PATH: process.env.PATH, HOME: home, DISABLE_AUTOUPDATER: '1', ...extras, ...model.env };
  const args = ['-p', 'Hello', '--output-format=stream-json', '--verbose'];
  const { stdout } = await execa(claudeProgram({}), args, {
    cwd: home,
    env,
    extendEnv: false,
    stdin: 'ignore',
    lines: true,
  });
  await model.close();
  const { tools } = stdout.map((line) => JSON.parse(line)).find(({ subtype }) => subtype === 'init');

  const place = testPlace('job');
  const input = { command: 'ls', file_path: 'a', notebook_path: 'a', filePath: 'a', url: 'https://nodejs.org' };
  const situation = { workspace: place.workspace, cwd: place.workspace, contained: true };
  const rulesOf = (tool) => createPolicy([]).classify(claudeAction(tool, input, situation), place).rules;
  expect(tools).toEqual(expect.arrayContaining(['Bash', 'ListAgents', 'ReportFindings', 'SendMessage']));
  expect(tools.filter((tool) => rulesOf(tool).includes('tool.unknown'))).toEqual([]);
});

test('a message goes unasked only to an agent of the job’s own', () => {
  const place = testPlace('job');
  const situation = { workspace: '/w', cwd: '/w', contained: true, subagents: new Set(['researcher']) };
  const tierTo = (to) => createPolicy([]).classify(claudeAction('SendMessage', { to }, situation), place).tier;
  expect(['researcher', 'a0123456789abcdef', 'blog-redesign', 'uds:/tmp/a.sock'].map(tierTo).join(' ')).toBe(
    'L2 L2 L3 L3',
  );
});
