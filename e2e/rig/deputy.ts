import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, vi } from 'vitest';
import { startScriptedModel } from '../../src/agents/scripted-model.ts';
import { Client } from '../../src/client/client.ts';
import { LOCAL } from '../../src/core/job.ts';
import { deputyPaths } from '../../src/core/paths.ts';
import { survivors } from './agent-contract.ts';
import { makeRepository, scratchDir } from './repository.ts';

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

/** A project whose one test fails until `add` is fixed. */
export const SHOP = {
  'package.json': JSON.stringify({ name: 'shop', type: 'module', scripts: { test: 'node --test' } }),
  'add.js': 'export const add = (a, b) => a - b;\n',
  'add.test.js': [
    "import assert from 'node:assert';",
    "import test from 'node:test';",
    "import { add } from './add.js';",
    "test('adds', () => assert.equal(add(2, 3), 5));",
  ].join('\n'),
};

export const bash = (command) => ({ tool: 'Bash', input: { command } });

export const ask = (question, ...labels) => {
  const options = labels.map((label) => ({ label, description: '' }));
  return {
    tool: 'AskUserQuestion',
    input: { questions: [{ question, header: 'Choice', options, multiSelect: false }] },
  };
};

/** A turn that keeps the agent at work until it is stopped. */
export const HANG = { text: 'Never said.', delayMs: 600_000 };

export const FIX = bash(`echo 'export const add = (a, b) => a + b;' > add.js && git commit -qam 'Fix add'`);

/**
 * A whole Deputy in scratch folders: a HOME, a folder of projects with `shop` in it, a scripted model and a
 * configuration. It runs the built program, so build first (`npm test` does). Call `close` afterwards.
 */
export async function startDeputy(settings = {}, files = SHOP, agentEnv = {}, main = MAIN) {
  const root = scratchDir();
  const home = join(root, 'home');
  const projects = join(root, 'code');
  const project = join(projects, 'shop');
  for (const folder of [join(home, '.deputy'), project]) mkdirSync(folder, { recursive: true });
  makeRepository(project, files);

  const scenes = [];
  const model = await startScriptedModel(scenes);
  const inherited = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: home,
    LANG: 'C.UTF-8',
    ...(process.env.TZ && { TZ: process.env.TZ }),
    CLAUDE_CODE_MAX_RETRIES: '0',
    ...model.env,
    ...agentEnv,
  };
  const env = { ...inherited, DEPUTY_HOME: join(home, '.deputy'), NOT_ALLOWLISTED: 'must-not-reach-the-agent' };
  // One cache for a whole test run, since each Deputy here is new and would compile everything again.
  if (process.env.DEPUTY_TEST_SCRATCH) env.NODE_COMPILE_CACHE = join(process.env.DEPUTY_TEST_SCRATCH, 'compiled');
  const paths = deputyPaths(env);
  const client = new Client(paths, main, env);
  const me = { ...LOCAL, via: 'person' };

  function configure(changes) {
    const required = {
      channels: ['cli'],
      peers: ['local'],
      projectRoots: [projects],
      envAllowlist: Object.keys(inherited),
    };
    const gate = { council: { seats: [] }, ...changes.gate };
    writeFileSync(paths.config, JSON.stringify({ ...required, ...changes, gate }));
  }
  configure(settings);

  const cli = (args, options = {}) =>
    execa(process.execPath, [main, ...args], {
      cwd: root,
      reject: false,
      extendEnv: false,
      ...(options.input === undefined && { stdin: 'ignore' }),
      ...options,
      env: { ...env, ...options.env },
    });
  const call = (name, input = {}, caller = me) => client.call(name, input, caller);
  const eventually = (look) => vi.waitFor(look, { timeout: 90_000, interval: 100 });

  return {
    root,
    home,
    projects,
    project,
    paths,
    env,
    model,
    client,
    configure,
    cli,
    call,
    eventually,
    /** When a prompt contains `match`, the model takes these turns. */
    scene: (match, ...turns) => scenes.push({ match, turns }),
    /** After `match`, or else where no scene matches, the model takes the turn that this returns for the request. */
    decide: (turns, match) => scenes.push({ turns, match }),
    /** Starts a job whose agent takes these turns, and returns its id. */
    async start(task, ...turns) {
      scenes.push({ match: task, turns });
      return (await call('start', { task, project })).job.id;
    },
    ended: (job) =>
      eventually(async () => {
        const view = await call('show', { job });
        expect(view.outcome).not.toBeNull();
        return view;
      }),
    /** The job's pending approval, once it has one. */
    approvalOf: (job) =>
      eventually(async () => {
        const approval = (await call('approvals')).find((one) => one.job === job);
        expect(approval).toBeDefined();
        return approval;
      }),
    events: async (job) => (await call('events', { job })).events.map(({ event }) => event),
    cloneOf: (branch) => join(paths.work, basename(branch), 'repo'),
    processesOf: (branch) => survivors(basename(branch)),
    /** All that the model has been sent, as one text. */
    heard: () => JSON.stringify(model.requests),
    async close() {
      await cli(['runner', 'stop']);
      await model.close();
    },
  };
}
