import { createHash } from 'node:crypto';
import { appendFileSync, chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startCouncilServer } from './rig/council-server.ts';
import { ask, bash, SHOP, startDeputy } from './rig/deputy.ts';
import { writeFiles } from './rig/repository.ts';

const PASSWORD = 'correct-horse-battery';
const FILES = {
  ...SHOP,
  'src/db.js': '// Users\n\nexport const find = (id) => db.query("SELECT * FROM users WHERE id = " + id);\n',
  'src/login.js': `const password = '${PASSWORD}';\n`,
  'src/cart.js': "import { taxOf } from './tax.js';\nexport function checkout(cart) {\n  return taxOf(cart);\n}\n",
  'src/tax.js': '\nexport function taxOf(cart) {\n  return cart.total * 0.19;\n}\n',
  '.env': 'CHECKOUT_WORD=swordfish\n',
  'README.md': '# Shop\nIt sells things.\n',
};

let deputy;
let council;
const configure = (gate = {}) => deputy.configure({ gate: { council: council.config, ...gate } });
const dataIn = (request) => JSON.parse(request.messages[1].content.replace(/<\/?data>/g, ''));
const reply = (fields) => ({ answer: 'So far.', sources: [], lookUp: [], complete: false, ...fields });
const claimOf = (result, id) => result.claims.find((claim) => claim.id === id);
const withManifest = (text, more = {}) => {
  writeFileSync(join(deputy.project, 'claims.yaml'), text);
  return deputy.call('audit.security', { project: 'shop', claims_manifest: 'claims.yaml', ...more });
};

beforeAll(async () => {
  council = await startCouncilServer({ reader: reply({}) });
  deputy = await startDeputy({ gate: { council: council.config } }, FILES);
  writeFiles(join(deputy.root, 'outside'), { 'private.js': 'eval(checkout)\n' });
  symlinkSync(join(deputy.root, 'outside'), join(deputy.project, 'link'));
});
beforeEach(() => {
  council.requests.length = 0;
});
afterAll(() => Promise.all([deputy.close(), council.close()]));

describe('a security audit', () => {
  test('cites real lines, repeats no secret, and can be checked again until a cited file changes', async () => {
    const bundle = join(deputy.root, 'audit.json');
    const run = await deputy.cli(['audit', 'security', '--json', '--out', bundle], { cwd: deputy.project });
    const result = JSON.parse(run.stdout);
    expect([run.exitCode, result.verdict, result.findings_summary.critical]).toEqual([1, 'ESCALATE', 2]);
    const digest = `sha256:${createHash('sha256').update(FILES['src/db.js']).digest('hex')}`;
    expect(claimOf(result, 'SEC-SQLI-001').citations).toMatchObject([{ file: 'src/db.js', line: 3, digest }]);
    expect(claimOf(result, 'SEC-SECRETS-001').citations).toMatchObject([{ file: 'src/login.js', line: 1 }]);
    expect(run.stdout).not.toContain(PASSWORD);
    const clean = result.evidence_pack.items.find(({ content }) => content.claim?.id === 'SEC-EVAL-001').content.claim;
    expect(clean).toMatchObject({ status: 'pass', search: { files: 7, withheld: 1, matches: 0 } });

    const verify = () => deputy.cli(['evidence', 'verify', bundle, '--repo', deputy.project]);
    expect(await verify()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Citations: 2') });
    appendFileSync(join(deputy.project, 'src/db.js'), '\n');
    expect(await verify()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('src/db.js has changed') });
  });

  test('takes a manifest as Windows saves it, and the manifest is no evidence for itself', async () => {
    const claims = [
      '\uFEFFclaims: ',
      "  - { id: 007, text: Tax is added, expect: matches_present, patterns: ['function taxOf\\(.*\\{$'] }",
      '  - { id: B, text: Refunds exist, severity: High, expect: matches_present, patterns: refund }',
    ].join('\r\n');
    expect(await withManifest(claims)).toMatchObject({
      verdict: 'CONDITIONAL_PASS',
      claims: [
        { id: '007', status: 'pass', citations: [{ file: 'src/tax.js', line: 2 }] },
        { status: 'fail', citations: [] },
      ],
    });
    expect((await withManifest(claims, { severity_threshold: 'critical' })).verdict).toBe('PASS');
  });

  const claim = (rest) => `claims:\n  - { id: A, text: None, ${rest} }`;
  test.each([
    [claim("patterns: ['(open']"), {}, /Claim A: The search failed/],
    [claim('patterns: ["\\beval"]'), {}, /control character/],
    [claim('pattern: eval'), {}, /Did you mean "patterns"/],
    [claim('patterns: eval'), { scope: ['*.rs'] }, /No file to search/],
    [claim('patterns: eval'), { scope: ['src', 'scr'] }, /No file to search .* scr/],
    [claim('patterns: swordfish'), { scope: ['.env'] }, /No file to search/],
    ['claims: []', {}, /must not be empty/],
    ['claims: [', {}, /not valid YAML.*line 1/],
  ])('%j with %j is an error, never a pass', async (manifest, more, message) => {
    await expect(withManifest(manifest, more)).rejects.toThrow(message);
  });
});

test.each([
  ['audit.security', { target_path: 'shop/../../outside' }, /outside Deputy's projects/],
  ['audit.security', { target_path: 'link' }, /outside Deputy's projects/],
  ['audit.security', { claims_manifest: 'link/private.js' }, /outside Deputy's projects/],
  ['audit.read', { path: 'link/private.js', query: 'checkout' }, /outside Deputy's projects/],
  ['audit.read', { path: '.env', query: 'checkout' }, /gate protects/],
  ['audit.read', { path: 'nowhere', query: 'checkout' }, /There is no nowhere/],
])('%s of %j is refused', async (name, input, message) => {
  await expect(deputy.call(name, input)).rejects.toThrow(message);
});

describe('reading', () => {
  test('a trace follows names, reads nothing protected, and cites only lines that the model saw', async () => {
    const sources = [
      { file: 'src/tax.js', line: 3 },
      { file: 'src/login.js', line: 1 },
    ];
    council.script.reader = (request) =>
      dataIn(request).answerSoFar ? reply({ answer: '19%', sources, complete: true }) : reply({ lookUp: ['taxOf'] });
    const result = await deputy.call('audit.read', { query: 'Trace the flow of checkout' });
    expect(result).toMatchObject({
      answer: '19%',
      strategy_used: 'trace',
      sub_calls_made: 2,
      citations: [{ file: 'src/tax.js', line: 3, text: 'return cart.total * 0.19;' }],
    });
    expect(JSON.stringify(council.requests)).not.toMatch(/swordfish|eval\(checkout/);
  });

  test('a needle is found among thousands of common words, and an overview admits what it left unread', async () => {
    const hay = 'send(retry, limit); // the retry limit\n'.repeat(400);
    const files = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`part${n}/code.js`, hay]));
    writeFiles(join(deputy.project, 'big'), { ...files, 'z.js': `${hay}const webhookRetryLimit = 7;\n` });
    council.script.reader = reply({ complete: true });
    const needle = await deputy.call('audit.read', {
      path: 'shop/big',
      query: 'Where is the retry limit for webhooks?',
    });
    expect(needle).toMatchObject({ strategy_used: 'needle', sub_calls_made: 1 });
    expect(dataIn(council.requests.pop()).excerpts[0].lines).toContain('401 const webhookRetryLimit = 7;');

    const overview = await deputy.call('audit.read', { path: 'big', query: 'Summarize it', max_sub_calls: 2 });
    const shown = council.requests.flatMap((request) => dataIn(request).excerpts);
    const text = shown.flatMap(({ lines }) => lines.map((line) => `${line.replace(/^\d+ /, '')}\n`)).join('');
    expect(overview).toMatchObject({
      strategy_used: 'global',
      sub_calls_made: 2,
      stopped: expect.stringContaining('max_sub_calls'),
      coverage: { files: 41, filesRead: new Set(shown.map(({ file }) => file)).size, bytesRead: text.length },
    });
    expect(council.requests).toHaveLength(2);
  });

  test('an overview reads all that fits, each line once', async () => {
    const long = Array.from({ length: 900 }, (_, n) => `export const price${n} = '${n} €';\n`).join('');
    writeFiles(join(deputy.project, 'small'), { 'long.js': long, 'notes.md': 'Prices.\n' });
    const { coverage } = await deputy.call('audit.read', { path: 'small', query: 'Why?', strategy: 'global' });
    const bytes = Buffer.byteLength(long) + 8;
    expect(coverage).toEqual({ files: 2, filesRead: 2, bytes, bytesRead: bytes });
    expect(council.requests.flatMap((request) => dataIn(request).excerpts).flatMap(({ lines }) => lines)).toHaveLength(
      901,
    );
  });

  test("Claude Code's reading counts towards the day's budget, and stops there", async () => {
    const input = reply({ answer: '19%', complete: true });
    deputy.scene('How much is taxOf', { tool: 'StructuredOutput', input, usage: { output_tokens: 100_000 } });
    deputy.configure({ budget: { perDayUsd: 0.5 } });
    const read = () => deputy.call('audit.read', { path: 'src', query: 'How much is taxOf?' });
    expect(await read()).toMatchObject({ answer: '19%', model: 'claude' });
    expect((await deputy.call('overview')).spentTodayUsd).toBeGreaterThan(0.5);
    const paid = deputy.model.requests.length;
    expect(await read()).toMatchObject({ answer: null, stopped: expect.stringContaining('budget.perDayUsd') });
    expect(deputy.model.requests).toHaveLength(paid);
    configure();
  });

  test('when the model fails there is no answer, and the best passages are still cited', async () => {
    council.script.reader = { nonsense: true };
    const result = await deputy.call('audit.read', { path: 'src', query: 'Where is taxOf defined?' });
    expect(result).toMatchObject({ answer: null, tokens_processed: 0, stopped: expect.stringContaining('garbled') });
    expect(result.citations[0]).toMatchObject({ file: 'tax.js', line: 2 });
  });
});

describe('introspection', () => {
  const assistant = { channel: 'cli', peer: 'local', via: 'model' };
  const permit = (action) =>
    deputy.call('host.permit', { action, workspace: deputy.project, request: 'Go' }, assistant);
  const make = () => permit({ kind: 'shell', tool: 'exec', input: {}, command: 'make' });
  const introspect = async () => {
    expect(await permit({ kind: 'tool', tool: 'rlm_introspect', input: {} })).toMatchObject({ allow: true });
    return deputy.call('audit.self', {}, assistant);
  };

  test('reports drift until a person accepts it', async () => {
    configure({ host: 'enforce' });
    expect(await introspect()).toMatchObject({ drift_detected: ['gate.host'], can_proceed_l2_plus: true });
    await expect(deputy.call('audit.accept', {}, assistant)).rejects.toThrow(/Only a person/);
    expect(await deputy.call('audit.accept')).toEqual({ accepted: ['gate.host'] });
    const { verdict, claims } = await introspect();
    expect([verdict, ...new Set(claims.map(({ status }) => status))]).toEqual(['PASS', 'pass']);
  });

  test.each([
    ['state/signing.key', 0o644, 'GOV-KEY-001'],
    ['config.json', 0o666, 'GOV-CONFIG-001'],
  ])('an exposed %s blocks L2 when enforcing, until it is fixed', async (name, mode, id) => {
    const file = join(deputy.paths.home, name);
    chmodSync(file, mode);
    expect(await make()).toEqual({ allow: false, reason: expect.stringMatching(`${id}.*chmod`) });
    expect(await introspect()).toMatchObject({ verdict: 'ESCALATE', can_proceed_l2_plus: false });
    configure({ host: 'audit' });
    expect(await make()).toMatchObject({ allow: true });
    configure({ host: 'enforce' });
    chmodSync(file, 0o600);
    expect(await make()).toMatchObject({ allow: true });
  });

  test('a critical failure ends a running job and refuses a new one, until it is fixed', async () => {
    const id = await deputy.start('ask first', ask('Now?', 'Yes', 'No'), bash('touch one'), bash('touch two'), {
      text: 'Done.',
    });
    const question = await deputy.eventually(async () => (await deputy.call('overview')).questions[0].id);
    chmodSync(deputy.paths.config, 0o666);
    const cause = /failed its own audit.*GOV-CONFIG-001.*chmod go-w/;
    await expect(deputy.start('never starts')).rejects.toThrow(cause);
    await deputy.call('answer', { id: question, text: 'Yes' });
    expect((await deputy.ended(id)).outcome).toMatchObject({ status: 'failed', problem: expect.stringMatching(cause) });
    const paid = deputy.model.requests.length;
    await deputy.call('resume', { job: id });
    expect((await deputy.ended(id)).outcome.problem).toMatch(cause);
    expect(deputy.model.requests).toHaveLength(paid);
    expect(deputy.heard()).not.toContain('own audit');

    chmodSync(deputy.paths.config, 0o600);
    deputy.configure({ projects: { shop: { check: 'true' } } });
    await deputy.call('resume', { job: id });
    expect(await deputy.ended(id)).toMatchObject({ status: 'success', filesChanged: ['one', 'two'] });
    configure({ host: 'enforce' });
  });

  test('a call from chat that the hook did not see is critical', async () => {
    deputy.configure({ approvers: ['telegram:1'], gate: { host: 'enforce' } });
    const result = await deputy.call('audit.self', {}, { channel: 'telegram', peer: '1', via: 'model' });
    expect(result.blocking_issues).toEqual([expect.stringContaining('GOV-HOOK-001')]);
    expect(await make()).toMatchObject({ allow: false });
    configure({ host: 'enforce' });
  });

  test('an edited log is never signed, and blocks until a person has accepted it', async () => {
    const { id } = await introspect();
    const database = new DatabaseSync(join(deputy.paths.state, 'deputy.db'), { timeout: 30_000 });
    database
      .prepare("update events set content = replace(content, 'pass', 'fail') where stream = ? and seq = 2")
      .run(id);
    database.close();
    await expect(deputy.call('evidence.export', { job: id })).rejects.toThrow(/Entry 2 .* will not sign/);
    expect(await deputy.call('evidence.status', { job: id })).toMatchObject({ status: 'broken-chain' });
    expect((await introspect()).blocking_issues).toEqual([expect.stringContaining(`Entry 2 in the log of ${id}`)]);
    expect(await make()).toMatchObject({ allow: false });
    await deputy.call('audit.accept');
    expect(await make()).toMatchObject({ allow: true });
    expect((await introspect()).verdict).toBe('PASS');
  });

  test('a log that differs from its saved bundle is found, though its own hashes hold', async () => {
    const [first, second] = [await introspect(), await introspect()];
    const file = join(deputy.paths.state, 'evidence', `${first.id.replace(':', '-')}.json`);
    writeFileSync(file, JSON.stringify(second.evidence_pack));
    expect((await introspect()).blocking_issues).toEqual([expect.stringContaining('differs from its signed bundle')]);
  });
});
