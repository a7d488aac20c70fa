import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { claudeProgram } from '../src/agents/claude/program.ts';
import { withoutSessionMarkers } from '../src/core/session-markers.ts';
import { bash, startDeputy } from './rig/deputy.ts';
import { writeFiles } from './rig/repository.ts';

const RISKY = bash('touch mode.txt && chmod 777 mode.txt');
const NEVER = { text: 'Late.', delayMs: 600_000 };

const TOKEN = `ghp_${'k3Zq9T'.repeat(6)}`;

let deputy;
const clients = [];
beforeAll(async () => {
  deputy = await startDeputy({ seats: { agents: ['claude'] } }, { 'README.md': 'A shop.\n' });
});
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await deputy.close();
});

async function connect({ wait = '150', onForm, options, env } = {}) {
  const capabilities = onForm ? { elicitation: {} } : {};
  const client = new Client({ name: 'test', version: '1' }, { capabilities, ...options });
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  const args = [deputy.client.program, 'mcp', '--wait', wait];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: { ...deputy.env, ...env }, cwd: deputy.project }),
  );
  clients.push(client);
  async function call(name, input = {}, more = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 170_000, ...more });
    return { isError, text: content.map(({ text }) => text).join('\n'), json: () => JSON.parse(content[0].text) };
  }
  return { client, call };
}

test('serves the workflows, delegation and job control, and nothing that is for a person alone', async () => {
  const { client, call } = await connect();
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.filter((name) => name.startsWith('octopus_'))).toHaveLength(11);
  expect(names).toEqual(expect.arrayContaining(['claude_delegate', 'deputy_wait', 'deputy_stop', 'deputy_reply']));
  expect(names.join()).not.toMatch(/deputy_(approve|merge|pr|undo|discard)\b/);

  expect((await call('octopus_status')).json()).toMatchObject({ providers: 1, autonomyMode: 'supervised' });
  expect((await call('octopus_list_skills')).json()).toContainEqual(
    expect.objectContaining({ name: 'debate', tool: 'octopus_debate' }),
  );
  expect(await call('octopus_debate', { question: 'x', rounds: 0 })).toMatchObject({ isError: true });
  const refused = await call('deputy_show', { job: TOKEN });
  expect(refused).toMatchObject({ isError: true, text: expect.stringMatching(/^There is no job (?!.*ghp_)/) });
});

test("an editor's context is that client's alone; a slow job is handed back, and outlives its client", async () => {
  const [editor, other] = await Promise.all([connect(), connect({ wait: '0' })]);
  await editor.call('octopus_set_editor_context', {
    filename: 'README.md',
    selection: 'THE-SELECTION',
    cursor_line: 1,
  });

  const handed = (await other.call('octopus_review', { target: 'uncommitted' })).json();
  expect(handed.next).toContain('deputy_wait');
  await other.client.close();
  expect((await editor.call('deputy_wait', { job: handed.id })).text).toContain('nothing to look at');
  expect((await deputy.events(handed.id))[0].context).toBeUndefined();

  deputy.scene('THE-SELECTION', { text: '{"findings": []}' });
  const progress = [];
  const audit = await editor.call('octopus_security', {}, { onprogress: ({ message }) => progress.push(message) });
  expect(audit.text).toMatch(/# security: .*README.md.*3 of 3 answered/s);
  expect(deputy.heard()).toContain('1\\tA shop.');
  expect(progress).toContainEqual(expect.stringMatching(/^#\d+ running/));
  expect(JSON.parse(readFileSync(audit.json().documents[1], 'utf8')).version).toBe('2.1.0');
});

test('cancelling a call stops its job, and hanging up does not', async () => {
  deputy.scene('take for ever', NEVER);
  const { client, call } = await connect();
  const startOne = (more) =>
    new Promise((resolve) => {
      const onprogress = ({ message }) => resolve(/\d+/.exec(message)[0]);
      call('claude_delegate', { task: 'take for ever' }, { ...more, onprogress }).catch(() => {});
    });
  const cancel = new AbortController();
  const cancelled = await startOne({ signal: cancel.signal });
  cancel.abort();
  expect((await deputy.ended(cancelled)).status).toBe('stopped');

  const left = await startOne();
  await client.close();
  expect((await deputy.call('stop', { job: left })).status).toBe('stopped');
});

test('an approval is put to the user by elicitation, and only where a person can be reached that way', async () => {
  deputy.scene('open it up', RISKY, bash('chmod 777 README.md'), { text: 'Done.' });
  const forms = [];
  const answering = (response) => (form) => forms.push(form) && response;
  const [plain, agents, dismissing, older, newer] = await Promise.all([
    connect(),
    connect({ onForm: answering({ action: 'accept', content: { decision: 'allow' } }), env: { DEPUTY_JOB: 'x' } }),
    connect({ onForm: answering({ action: 'cancel' }) }),
    connect({ onForm: answering({ action: 'accept', content: { decision: 'allow' } }), wait: '0' }),
    connect({
      onForm: answering({ action: 'decline' }),
      options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
    }),
  ]);
  const { id: job, next, approval } = (await plain.call('claude_delegate', { task: 'open it up' })).json();
  expect(next).toContain(`deputy approve ${approval.id}`);
  expect((await agents.call('deputy_wait', { job })).json().status).toBe('waiting');
  expect(forms).toEqual([]);
  expect((await dismissing.call('deputy_wait', { job })).json().approval.id).toBe(approval.id);
  expect(forms).toMatchObject([{ message: expect.stringContaining('chmod 777 mode.txt') }]);

  await older.call('deputy_wait', { job });
  expect((await newer.call('deputy_wait', { job })).json()).toMatchObject({
    status: 'success',
    filesChanged: ['mode.txt'],
  });
  const decisions = (await deputy.events(job)).flatMap((event) =>
    event.type === 'approval.decided' ? event.decision : [],
  );
  expect(decisions).toEqual(['allow-once', 'deny']);
});

test("the real Claude Code uses the shipped snippet, and its session's markers reach no child", async () => {
  await deputy.cli(['runner', 'stop']);
  const markers = ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'CLAUDE_PROJECT_DIR', 'CLAUDE_CODE_ENTRYPOINT'];
  const { envAllowlist } = JSON.parse(readFileSync(deputy.paths.config, 'utf8'));
  const projects = { shop: { check: 'echo "seen: $(env | grep -E "^(CLAUDE|AI_AGENT)" | cut -d= -f1 | xargs)"' } };
  deputy.configure({ envAllowlist: [...envAllowlist, ...markers], projects });
  const bin = join(deputy.root, 'bin');
  const launcher = `#!/bin/sh\nenv > ${bin}/env\nexec ${process.execPath} ${deputy.client.program} "$@" --wait 150\n`;
  writeFiles(bin, { deputy: launcher });
  deputy.scene(
    'Hand it to Deputy',
    { tool: 'mcp__deputy__claude_delegate', input: { task: 'leave a mark' } },
    { text: 'Relayed.' },
  );
  deputy.scene('leave a mark', bash('touch mark.txt'), { text: 'INNER-AGENT-DONE' });

  const snippet = join(import.meta.dirname, '../examples/.mcp.json');
  const flags = ['--mcp-config', snippet, '--strict-mcp-config', '--allowedTools', 'mcp__deputy__claude_delegate'];
  const { stdout } = await execa(claudeProgram({}), ['-p', 'Hand it to Deputy', ...flags], {
    cwd: deputy.project,
    stdin: 'ignore',
    extendEnv: false,
    env: { ...deputy.env, PATH: `${bin}:${deputy.env.PATH}`, MCP_TIMEOUT: '120000' },
  });

  expect(stdout).toBe('Relayed.');
  expect(JSON.stringify(deputy.model.requests.at(-1).body.messages)).toMatch(
    /Hand it to Deputy.*mark\.txt.*INNER-AGENT-DONE/,
  );
  const set = readFileSync(join(bin, 'env'), 'utf8')
    .match(/^CLAUDE\w+/gm)
    .filter((name) => !(name in deputy.env));
  expect(set).toEqual(expect.arrayContaining(markers));
  expect(withoutSessionMarkers(Object.fromEntries(set.map((name) => [name, '1'])))).toEqual({});
  const [{ checks }] = await deputy.call('jobs');
  expect(checks.output).toContain('seen:');
  expect(markers.filter((name) => checks.output.includes(name))).toEqual([]);
});
