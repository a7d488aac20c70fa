import { createHmac, verify } from 'node:crypto';
import { existsSync, globSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readBundle } from '../src/store/bundle-file.ts';
import { startCouncilServer } from './rig/council-server.ts';
import { bash, startDeputy } from './rig/deputy.ts';
import { listen } from './rig/loopback.ts';
import { commitFiles, git } from './rig/repository.ts';

const SAMPLES = fileURLToPath(new URL('../samples', import.meta.url));
const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;
const SECRET = 'a-secret-for-the-webhook';
const TASK = `add a note for <!channel> @everyone \`\`\`, with the token ${TOKEN}`;

let deputy;
let council;
let hooks;
let job;
let file;
let pem;
const posts = [];
const postsTo = (name) => posts.filter(({ url }) => url === `/hooks/${name}`);
const contents = ({ items }) => items.map(({ content }) => content);

beforeAll(async () => {
  hooks = await listen(
    createServer(async (request, response) => {
      const { url, headers } = request;
      const isFirst = !posts.some((post) => post.url === url);
      posts.push({ url, headers, body: await text(request) });
      response.writeHead(url.endsWith('gone') ? 410 : url.endsWith('json') && isFirst ? 503 : 200).end();
    }),
  );
  const hook = (name, more) => ({ url: `http://127.0.0.1:${hooks.port}/hooks/${name}`, ...more });
  council = await startCouncilServer({ one: 'PASS', two: 'PASS' });
  const webhooks = [
    hook('json', { secret: SECRET }),
    hook('gone', { events: ['job.created', 'job.ended'] }),
    ...['slack', 'teams', 'discord'].map((format) => hook(format, { format })),
  ];
  const settings = { sandbox: { mode: 'off' }, projects: { shop: { check: 'ls note' } } };
  const rules = [{ id: 'notes', program: 'touch', tier: 'L4' }];
  deputy = await startDeputy({ ...settings, webhooks, gate: { rules, council: council.config } }, { 'a.txt': 'a\n' });

  const id = await deputy.start(TASK, bash(`touch note && echo ${TOKEN}`));
  await deputy.cli(['approve', (await deputy.approvalOf(id)).id]);
  job = await deputy.ended(id);
  file = join(deputy.root, 'bundle.json');
  writeFileSync(file, (await deputy.cli(['evidence', 'export', id])).stdout);
  pem = (await deputy.cli(['evidence', 'key'])).stdout;
});
afterAll(() => Promise.all([deputy.close(), council.close(), hooks.close()]));

test("a job's bundle binds who asked for what, each vote and approval, the checks and the commits", async () => {
  const base = git(deputy.project, 'rev-parse', 'main');
  const head = git(deputy.project, 'rev-parse', job.branch);
  const types = /^(?:job\.(?:created|ended)|council|approval\.decided|action|check\.finished)/;
  expect(contents(await readBundle(file)).filter(({ type }) => types.test(type))).toMatchObject([
    { job: { task: TASK.replace(TOKEN, '[redacted]'), requester: 'cli:local' } },
    { result: { votes: [{ seat: 'one', ruling: 'PASS' }, { seat: 'two' }] } },
    { decision: 'allow-once', by: 'cli:local' },
    { tier: 'L4', rules: expect.arrayContaining(['notes']), allowed: true, by: 'person' },
    { report: { status: 'passed', commit: head } },
    { job: { start: { commit: base }, work: { head } } },
  ]);
  expect(await deputy.call('evidence.status', { job: job.id })).toMatchObject({ status: 'verified' });
});

test('elsewhere, with no runner, it verifies with the key and only for the branch that was checked', async () => {
  const env = { DEPUTY_HOME: join(deputy.root, 'ci') };
  const check = (...more) => deputy.cli(['evidence', 'verify', file, ...more], { env });
  writeFileSync(join(deputy.root, 'key.pem'), pem);
  const inRepo = ['--key', 'key.pem', '--repo', deputy.project];
  expect(await check()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('unknown key') });
  expect(await check(...inRepo)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('`ls note` passed') });
  git(deputy.project, 'switch', '-q', job.branch);
  commitFiles(deputy.project, { later: '' });
  expect(await check(...inRepo)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(job.work.head) });
  git(deputy.project, 'reset', '-q', '--hard', job.work.head);
  git(deputy.project, 'switch', '-q', 'main');
  expect(existsSync(env.DEPUTY_HOME)).toBe(false);
});

test('the merge commit carries the root hash, which a later export still has', async () => {
  await deputy.call('merge', { job: job.id });
  const bundle = await deputy.call('evidence.export', { job: job.id });
  expect(bundle).toEqual(await readBundle(file));
  const trailer = git(deputy.project, 'log', '-1', '--format=%(trailers:key=Deputy-Evidence,valueonly)');
  expect(trailer).toBe(bundle.immutability_proof.root_hash);
  expect(contents(await deputy.call('evidence.export', { job: job.id, all: true })).at(-1).type).toBe('job.merged');
});

test('a JSON webhook gets every event in order, signed, and again after a failure', async () => {
  const events = await deputy.events(job.id);
  await deputy.eventually(() => expect(postsTo('json')).toHaveLength(events.length + 1));
  const [failed, ...delivered] = postsTo('json');
  expect(failed.headers['webhook-id']).toBe(delivered[0].headers['webhook-id']);
  expect(delivered.map(({ body }) => JSON.parse(body).type)).toEqual(events.map(({ type }) => type));
  for (const { headers, body } of delivered) {
    const signed = Buffer.from(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
    const { v1, v1a } = Object.fromEntries(headers['webhook-signature'].split(' ').map((one) => one.split(',')));
    expect(v1).toBe(createHmac('sha256', SECRET).update(signed).digest('base64'));
    expect(verify(null, signed, pem, Buffer.from(v1a, 'base64'))).toBe(true);
  }
  await deputy.eventually(() =>
    expect(postsTo('gone').map(({ body }) => JSON.parse(body).type)).toEqual(['job.created', 'job.ended']),
  );
});

test("chats get the news in their own shapes, with the task's text as text", async () => {
  const ended = (name) =>
    deputy.eventually(() => JSON.parse(postsTo(name).find(({ body }) => body.includes('job.ended')).body));
  expect((await ended('slack')).blocks[0].text).toMatchObject({
    type: 'plain_text',
    text: expect.stringContaining('&lt;!channel&gt;'),
  });
  const discord = await ended('discord');
  expect([discord.allowed_mentions, discord.content.match(/```/g).length]).toEqual([{ parse: [] }, 2]);
  const [{ content }] = (await ended('teams')).attachments;
  expect(content.body[1].inlines).toEqual([{ type: 'TextRun', text: 'success · shop · cli:local' }]);
});

test('no secret is in a bundle, a log, the database or a webhook', () => {
  const files = globSync(join(deputy.paths.state, '**')).filter((path) => statSync(path).isFile());
  const everything =
    [file, ...files].map((path) => readFileSync(path, 'latin1')).join() + JSON.stringify(posts.map(({ body }) => body));
  expect(everything).toContain('add a note');
  for (const secret of [TOKEN, SECRET, '/hooks/']) expect(everything.includes(secret), secret).toBe(false);
});

test("after a crash, the bundles of a job and of the assistant's conversation are still written", async () => {
  const action = { kind: 'shell', tool: 'exec', input: {}, command: 'make' };
  const assistant = { channel: 'cli', peer: 'local', via: 'model' };
  await deputy.call('host.permit', { action, workspace: deputy.project, request: 'Build it' }, assistant);
  process.kill((await deputy.call('runner.status')).pid, 'SIGKILL');
  const bundle = await deputy.eventually(() => deputy.call('evidence.export', { job: 'host:cli:local' }));
  expect(contents(bundle)).toMatchObject([
    { text: 'Build it', by: 'cli:local' },
    { action: 'make', tier: 'L2' },
  ]);
  await deputy.cli(['runner', 'stop']);
  const saved = globSync(join(deputy.paths.state, 'evidence/*')).sort();
  expect(await Array.fromAsync(saved, readBundle)).toEqual([bundle, await readBundle(file)]);
});

test("the council grades a job's bundle and the passing sample; the failing one never reaches it", async () => {
  const scores = { completeness: 5, precision: 4, reasoning: 5, negativeProof: 4, chain: 5 };
  Object.assign(council.script, { one: { reason: 'Sound.', scores }, two: { reason: 'Sound.', scores } });
  const evaluate = async (...args) => {
    const { exitCode, stdout } = await deputy.cli(['evidence', 'evaluate', '--json', ...args], { cwd: SAMPLES });
    const { verdict, score, hardFailures } = JSON.parse(stdout);
    return [exitCode, verdict, score, ...hardFailures.map(({ code }) => code)];
  };
  expect(await evaluate(file)).toEqual([0, 'PASS', 4.65]);
  expect(await evaluate('passing.json', '--key', 'signer.pem', '--repo', 'shop')).toEqual([0, 'PASS', 4.65]);
  council.requests.length = 0;
  const codes = ['NO_EVIDENCE', 'INCOMPLETE_SEARCH', 'VERDICT_CONTRADICTED', 'CITED_FILE_MISSING'];
  expect(await evaluate('failing.json', '--repo', '.')).toEqual([1, 'FAIL', null, ...codes]);
  expect(council.requests).toEqual([]);
});

test('a file that is no bundle, or too large, is refused with the cause', async () => {
  const other = join(deputy.root, 'other');
  const json = readFileSync(file, 'utf8');
  const read = (content) => {
    writeFileSync(other, content);
    return readBundle(other);
  };
  expect(await read(`\uFEFF${json.replaceAll('\n', ' \r\n')}`)).toEqual(JSON.parse(json));
  await expect(read('')).rejects.toThrow(/empty/);
  await expect(read('hello')).rejects.toThrow(/not a JSON object/);
  await expect(read('{"name": "shop"}')).rejects.toThrow(/no "items"/);
  await expect(read(json.slice(0, 500))).rejects.toThrow(/cut short/);
  await expect(read(Buffer.from(`\uFEFF${json}`, 'utf16le'))).rejects.toThrow(/UTF-16/);
  truncateSync(other, 257 * 1024 * 1024);
  await expect(readBundle(other)).rejects.toThrow(/over the limit of 256 MB/);
  rmSync(other);
});
