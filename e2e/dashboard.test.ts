import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createRedactor } from '../src/evidence/redact.ts';
import { openStore } from '../src/store/store.ts';
import { startCouncilServer } from './rig/council-server.ts';
import { bash, FIX, startDeputy } from './rig/deputy.ts';
import { commitFiles } from './rig/repository.ts';
import { slowTest } from './rig/slow.ts';

const CHROMIUM = execaSync('which', ['chromium'], { reject: false }).stdout;
const MARKUP = '<img src=x onerror=alert(1)></script><b>bold</b>';

let deputy, council, url;
beforeEach(async () => {
  council = await startCouncilServer({ careful: 'ESCALATE', bold: 'PASS' });
  deputy = await startDeputy({ gate: { council: council.config }, projects: { shop: { check: 'node add.test.js' } } });
  ({ url } = JSON.parse((await deputy.cli(['dashboard', '--json'])).stdout));
});
afterEach(() => Promise.all([deputy.close(), council.close()]));

function statusOf(path, { method = 'POST', ...headers }) {
  return new Promise((resolve, reject) => {
    const sent = request(new URL(path, url), { method, headers }, (response) => resolve(response.resume().statusCode));
    sent.on('error', reject).end(method === 'POST' ? '{}' : undefined);
  });
}

test('it answers only on loopback, to its own host and origin, with the token, which no agent gets', async () => {
  const { hostname, searchParams, origin } = new URL(url);
  const token = searchParams.get('token');
  const Authorization = `Bearer ${token}`;
  expect(hostname).toBe('127.0.0.1');
  const cases = [
    [url, { method: 'GET' }, 200],
    ['/', { method: 'GET' }, 401],
    ['/api/jobs', { Authorization, Origin: origin }, 200],
    ['/api/jobs', {}, 401],
    ['/api/jobs', { Authorization: `${Authorization}x` }, 401],
    ['/api/jobs', { Authorization, Origin: 'http://127.0.0.1:1' }, 403],
    ['/api/jobs', { Authorization, Origin: 'null' }, 403],
    [url, { method: 'GET', Host: 'rebound.example' }, 403],
    ['/api/runner.stop', { Authorization }, 404],
    ['/api/merge', { Authorization }, 404],
    ['/press', {}, 401],
    ['/press', { Authorization }, 404],
    ['/api/show', { Authorization }, 400],
  ];
  for (const [path, headers, status] of cases)
    expect([path, headers, await statusOf(path, headers)]).toEqual([path, headers, status]);

  const byAgent = await deputy.cli(['dashboard'], { env: { DEPUTY_JOB: 'x' } });
  expect([byAgent.exitCode, byAgent.stdout]).toEqual([1, '']);
  expect(execaSync('grep', ['-rlFe', token, deputy.home], { reject: false }).stdout).toBe('');
});

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  let browser, page;
  const complaints = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM });
  });
  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 360, height: 740 } });
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => /Content Security/.test(message.text()) && complaints.push(message.text()));
    await page.goto(url);
  });
  afterEach(async () => {
    expect(complaints).toEqual([]);
    expect(await page.locator('main img, main script, main b:text-is("bold")').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.close();
  });
  afterAll(() => browser.close());

  const see = (text) => page.getByText(text).first().waitFor();
  /** With the keyboard alone. */
  async function press(role, name) {
    const target = page.getByRole(role, { name, exact: typeof name === 'string' });
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
      expect(tabs).toBeLessThan(60);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  }

  test('a job is denied, allowed, read and merged, and all that its agent wrote stays text', async () => {
    await see('Nothing is waiting for you.');
    const turns = [
      bash(`echo '${MARKUP}\u202e' > ~/first`),
      bash('touch ~/second'),
      bash(`echo '${MARKUP}' > notes.html`),
    ];
    const id = await deputy.start(`Fix add ${MARKUP}`, ...turns, FIX, { text: MARKUP });
    await see(`echo '${MARKUP}\\u{202e}' > ~/first`);
    expect(await page.title()).toBe('(1) Deputy');
    await page.getByLabel('tell the agent why').fill('Not at home.');
    await press('button', 'Deny');
    await see('touch ~/second');
    await press('button', 'Allow');
    await deputy.ended(id);
    expect(['first', 'second'].map((name) => existsSync(join(deputy.home, name)))).toEqual([false, true]);
    expect(deputy.heard()).toContain('Not at home.');

    await see('No job is running.');
    await press('link', /^Fix add/);
    for (const text of ['careful: Scripted ESCALATE.', 'Denied by person', 'I ran “node add.test.js”']) await see(text);
    await press('button', 'Diff');
    for (const text of ['+export const add = (a, b) => a + b;', `+${MARKUP}`]) await see(text);
    await press('link', 'evidence');
    await see((await deputy.call('evidence.status', { job: id })).rootHash);

    await press('button', 'Discard');
    await see('Discard: sure?');
    commitFiles(deputy.project, { 'add.test.js': 'process.exit(1);' });
    await press('button', 'Merge');
    await see('#1 was not merged');
    await press('button', 'Merge anyway');
    await see('#1 shop: merged');
    expect(readFileSync(join(deputy.project, 'add.js'), 'utf8')).toContain('a + b');
  });

  slowTest('a job with 10,000 events draws one page of them, and the charts count them all', async () => {
    const id = await deputy.start('Fix add', bash('touch ~/second'), FIX);
    await deputy.call('approve', { id: (await deputy.approvalOf(id)).id });
    await deputy.ended(id);
    const { db, events } = await openStore(deputy.paths.state, createRedactor([]));
    const judged = (await deputy.events(id)).find(({ tier }) => tier === 'L2');
    for (let batch = 0; batch < 10_000; batch += 100) {
      await db.atomically(async () => {
        for (let at = batch; at < batch + 100; at++) await events.append(id, { ...judged, action: `step ${at}` });
      });
    }
    await db.close();
    await press('link', /^Fix add/);
    await see('step 9999');
    expect(await page.locator('.timeline li').count()).toBe(200);
    await press('button', 'Older');
    await see('step 9600');
    await page.getByLabel('Only risky actions').check();
    await see('touch ~/second');

    await press('link', '← All jobs');
    await see('Decisions 10,002');
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);
  });

  test('the page says so when its runner has stopped', async () => {
    await deputy.cli(['runner', 'stop']);
    expect(await page.getByRole('alert').textContent()).toMatch(/deputy dashboard|runner/);
  });
});
