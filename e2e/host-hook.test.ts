import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Client } from '../src/client/client.ts';
import { registerHostGate } from '../src/openclaw/host/register.ts';
import { startDeputy } from './rig/deputy.ts';

// The hook that the plugin registers, against a real runner. It only judges: none of these calls is run.

let deputy;
const PEOPLE = { channels: ['cli', 'telegram'], peers: ['local', 'telegram:111', 'telegram:222'] };
const person = (peer) => ({ channel: 'telegram', peer, via: 'person' });
const modelOf = (peer) => ({ ...person(peer), via: 'model' });
const configure = (gate) => deputy.configure({ ...PEOPLE, gate });
const pending = () => deputy.eventually(async () => (await deputy.call('approvals'))[0] ?? expect.unreachable());
const newest = async () => (await deputy.call('gate.log', { limit: 1 }))[0];
const blocked = (reason) => ({ block: true, blockReason: expect.stringMatching(reason) });

/** The plugin's side, freshly loaded. With another `program`, no runner can be started. */
function load(program = deputy.client.program) {
  const hooks = {};
  let statusTool;
  const api = {
    logger: console,
    runtime: { config: { current: () => ({}) }, agent: { resolveAgentWorkspaceDir: () => deputy.project } },
    on: (name, handler) => Object.assign(hooks, { [name]: handler }),
    registerTool: (factory) => {
      statusTool = factory({ messageChannel: 'telegram', requesterSenderId: '111' });
    },
  };
  registerHostGate(api, new Client(deputy.paths, program, deputy.env));
  const call = (toolName, params, abortSignal) =>
    hooks.before_tool_call({ toolName, params }, { requester: { channel: 'telegram', senderId: '111' }, abortSignal });
  return {
    call,
    exec: (command, signal) => call('exec', { command }, signal),
    status: async (input = {}) => (await statusTool.execute('id', input)).details,
  };
}

beforeAll(async () => {
  deputy = await startDeputy(PEOPLE);
});
afterAll(() => deputy.close());

test('with no runner to be had, audit goes on and enforce blocks from L2 up; both are on record later', async () => {
  const host = load(join(deputy.root, 'missing.js'));
  expect(await host.exec('rm -rf dist')).toBeUndefined();
  configure({ host: 'enforce' });
  expect(await host.call('read', { path: 'add.js' })).toBeUndefined();
  expect(await host.exec('touch new.txt')).toEqual(blocked(/L2 .* runner did not start.*runner\.log/));
  expect(await host.status()).toMatchObject({ mode: 'enforce', evidence: { unavailable: expect.any(String) } });

  expect((await deputy.call('gate.log')).reverse()).toMatchObject([
    { tier: 'L3', allowed: true, by: 'audit' },
    { tier: 'L1', allowed: true },
    { tier: 'L2', allowed: false },
  ]);
  expect((await host.status()).evidence).toMatchObject({
    decisions: 3,
    blocked: 1,
    wouldHaveAsked: 1,
    chain: { intact: true },
  });
});

test.each([
  ['exec', { command: 'make' }, 'L2'],
  ['exec', { command: 'curl https://example.com' }, 'L3'],
  ['exec', { command: 'npm install' }, 'L3'],
  ['exec', { command: 'sudo ls' }, 'L4'],
  ['exec', { command: 'ls', elevated: true }, 'L4'],
  ['exec', { command: 'cat id_rsa', workdir: '~/.ssh' }, 'L4'],
  ['read', { path: '~/.ssh/id_rsa' }, 'L4'],
  ['read', { path: '~/.openclaw/openclaw.json' }, 'L4'],
  ['apply_patch', { input: '*** Begin Patch\n*** Update File: add.js\n*** End Patch' }, 'L2'],
  ['apply_patch', { input: '*** Begin Patch\n*** Add File: ~/.ssh/authorized_keys\n*** End Patch' }, 'L4'],
  ['memory_search', { query: 'rm -rf /' }, 'L0'],
  ['web_search', { query: 'sudo' }, 'L1'],
  ['message', { action: 'send', message: 'hello' }, 'L2'],
  ['sessions_spawn', { task: 'tidy up', runtime: 'acp' }, 'L3'],
  ['never_heard_of', {}, 'L3'],
])('%s %j is %s', async (tool, params, tier) => {
  configure({});
  expect(await load().call(tool, params)).toBeUndefined();
  expect(await newest()).toMatchObject({ tool, tier });
});

test.each(['enforce', 'audit', 'disabled'])('in %s, no model reaches Deputy itself', async (mode) => {
  configure({ host: mode });
  const host = load();
  const { config, socket, state, home } = deputy.paths;
  for (const [tool, params] of [
    ['exec', { command: 'deputy approve abcdef' }],
    ['exec', { command: `curl --unix-socket ${socket} http://runner/approve` }],
    ['exec', { command: 'cat config.json', workdir: home }],
    ['read', { path: `@${join(state, 'runner.log')}` }],
    ['edit', { path: config, edits: [] }],
    ['apply_patch', { input: `*** Begin Patch\n*** Delete File: ${config}\n*** End Patch` }],
    ['process', { action: 'write', data: 'deputy merge 1\n' }],
    ['message', { action: 'send', media: config }],
    ['plugins', { action: 'disable', pluginId: 'deputy' }],
  ]) {
    expect(await host.call(tool, params), tool).toEqual(blocked(/never allows/));
  }
});

test('disabled asks nobody, whatever the tier', async () => {
  configure({ host: 'disabled' });
  expect(await load().exec('sudo reboot')).toBeUndefined();
  expect(await newest()).toMatchObject({ tier: 'L4', by: 'disabled' });
});

test.each([
  ['a missing comma', '{"gate": {"host": "audit"} "peers": ['],
  ['a mistyped mode', '{"gate": {"host": "Audit"}}'],
  ['a mistyped key', '{"gate": {"hots": "enforce"}}'],
  ['UTF-16', Buffer.from('\uFEFF{"gate": {"host": "audit"}}', 'utf16le')],
])('a configuration with %s means the last good mode, else enforce', async (_, text) => {
  for (const before of ['audit', 'enforce', undefined]) {
    configure({ host: before });
    const host = load();
    if (before) await host.status();
    writeFileSync(deputy.paths.config, text);
    const mode = before ?? 'enforce';
    expect(await host.call('ls', {})).toBeUndefined();
    expect(await host.exec('make')).toEqual(mode === 'audit' ? undefined : blocked(/config\.json/));
    expect(await host.status()).toMatchObject({ mode, problem: expect.stringContaining('config.json') });
    configure({});
    expect(await newest()).toMatchObject({ action: 'make', allowed: mode === 'audit' });
  }
});

test('a configuration that vanishes does not end enforcing', async () => {
  configure({ host: 'enforce' });
  const host = load();
  expect(await host.exec('make')).toBeUndefined();
  rmSync(deputy.paths.config);
  expect(await host.exec('make')).toEqual(blocked(/deputy init/));
});

test("guardspine_approve denies, never allows, and does not reach another's request", async () => {
  configure({ host: 'enforce' });
  const call = load().exec('rm -rf dist');
  const { id } = await pending();
  const relay = (action, peer) => deputy.call('gate.relay', { approval_id: id, action }, modelOf(peer));
  await expect(relay('deny', '222')).rejects.toThrow('No approval');
  await expect(deputy.call('approve', { id }, person('222'))).rejects.toThrow('Only telegram:111');
  expect(await relay('approve', '111')).toMatchObject({ status: 'pending' });
  expect(await relay('deny', '111')).toMatchObject({ status: 'denied' });
  expect(await call).toEqual(blocked(/denied/));
  expect(await deputy.call('gate.log', {}, modelOf('222'))).toEqual([]);
});

test('an approval that expires, is abandoned or loses its runner cannot be allowed later', async () => {
  const host = load();
  configure({ host: 'enforce', hostApprovalMinutes: 0.005 });
  expect(await host.exec('rm -rf dist')).toEqual(blocked(/in time/));

  configure({ host: 'enforce' });
  const turn = new AbortController();
  for (const end of [() => turn.abort(), () => deputy.cli(['runner', 'stop'])]) {
    const call = host.exec('rm -rf dist', turn.signal.aborted ? undefined : turn.signal);
    const { id } = await pending();
    await end();
    expect(await call).toEqual(blocked(/did not run/));
    await deputy.eventually(async () => expect(await deputy.call('approvals')).toEqual([]));
    await expect(deputy.call('approve', { id })).rejects.toThrow('Too late');
  }
  expect(readdirSync(join(deputy.paths.state, 'dev_inbox'))).toEqual([]);
});

test("a day's decisions print as JSONL, oldest first and without secrets", async () => {
  configure({});
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  await load().exec(`curl -H "Authorization: Bearer ${token}" https://example.com`);
  const today = new Date().toLocaleDateString('sv');
  const { stdout } = await deputy.cli(['gate', 'log', '--day', today, '--jsonl']);
  expect(JSON.parse(stdout.split('\n').at(-1))).toMatchObject({
    stream: 'host:telegram:111',
    tool: 'exec',
    by: 'audit',
  });
  expect(stdout).not.toContain(token);
  expect(await deputy.call('gate.log', { day: '2001-01-01' })).toEqual([]);
});

test("init takes over GuardSpine's settings from openclaw.json, and keeps the rest", async () => {
  const config = {
    enforcement_mode: 'enforce',
    council_endpoint: 'http://127.0.0.1:9',
    discord_approval_target: 'user:800000000000000002',
  };
  const file = join(deputy.root, 'openclaw.json');
  writeFileSync(file, JSON.stringify({ channels: {}, plugins: { entries: { guardspine: { config } } } }));
  expect(await deputy.cli(['init', '--no-plugin', '--from', file])).toMatchObject({ exitCode: 0 });
  expect(JSON.parse(readFileSync(deputy.paths.config, 'utf8'))).toMatchObject({
    ...PEOPLE,
    approvers: ['discord:800000000000000002'],
    gate: {
      host: 'enforce',
      council: { endpoint: 'http://127.0.0.1:9' },
      approvalTarget: { channel: 'discord', to: 'user:800000000000000002' },
    },
  });
});

test('init takes over a delegation.json as Windows saves it, and refuses a mistyped mode', async () => {
  const file = join(deputy.root, 'delegation.json');
  const init = () => deputy.cli(['init', '--no-plugin', '--from', file]);
  const lists = { channels: ['feishu'], peers: ['ou_1', 42], projectRoots: [deputy.project], envAllowlist: ['PATH'] };
  rmSync(deputy.paths.config);
  writeFileSync(file, `\uFEFF${JSON.stringify(lists, null, 2).replaceAll('\n', ' \r\n')}`);
  expect(await init()).toMatchObject({ exitCode: 0 });
  const written = readFileSync(deputy.paths.config, 'utf8');
  expect(JSON.parse(written)).toMatchObject({
    channels: ['feishu'],
    peers: ['ou_1', '42'],
    projectRoots: [deputy.project],
  });

  writeFileSync(file, '{"enforcement_mode": "enforc"}');
  expect(await init()).toMatchObject({ failed: true, stderr: expect.stringMatching(/enforcement_mode.*audit/) });
  expect(readFileSync(deputy.paths.config, 'utf8')).toBe(written);
});
