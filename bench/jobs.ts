// What Deputy adds to the real Claude Code, beside the bare SDK with the same options and sandbox. The model is scripted.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { execa } from 'execa';
import { bash } from '../e2e/rig/deputy.ts';
import { git, makeRepository } from '../e2e/rig/repository.ts';
import { turnOptions } from '../src/agents/claude/options.ts';
import { containmentFor } from '../src/process/containment.ts';
import { readPrompt } from '../src/process/prompt.ts';
import { startLightDeputy } from './rig/light-deputy.ts';
import { inTurn, ms, report, runParts, timed } from './rig/measure.ts';

const BIN = fileURLToPath(new URL('../bin/deputy.js', import.meta.url));
const SMALL = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`src/file-${at}.js`, `// ${at}\n`]));

const deputy = await startLightDeputy({ sandbox: { mode: 'required' }, budget: { perDayUsd: 1000 } }, SMALL);

async function bare(prompt: string, cwd: string, hooks = {}): Promise<void> {
  const { paths, home, projects } = deputy;
  const { DEPUTY_HOME, NOT_ALLOWLISTED, ...env } = deputy.env;
  const containment = containmentFor({
    workspace: cwd,
    paths,
    home,
    env,
    protect: [projects],
    allowedHosts: [],
    forwardPorts: [],
  });
  const options = turnOptions({}, { cwd, env, containment, instructions: readPrompt('job'), budgetUsd: 5 });
  const canUseTool = async (_, updatedInput) => ({ behavior: 'allow', updatedInput });
  for await (const message of query({ prompt, options: { ...options, canUseTool, hooks } })) {
    if (message.type === 'result' && message.is_error) throw new Error(JSON.stringify(message));
  }
}

const viaDeputy = async (task: string, project: string) => deputy.follow(await deputy.order(task, project, 'claude'));

async function untilFirstCall(run: () => Promise<void>): Promise<number> {
  deputy.model.requests.length = 0;
  const start = Date.now();
  await run();
  return deputy.model.requests[0].at - start;
}

function checkoutOf(project: string): string {
  const folder = join(deputy.root, randomUUID());
  git(deputy.root, 'clone', '-q', '--shared', project, folder);
  return folder;
}

try {
  await runParts({
    async start() {
      const cwd = checkoutOf(deputy.project);
      const [ours, theirs] = await inTurn(
        21,
        () => untilFirstCall(() => viaDeputy('Look', 'shop')),
        () => untilFirstCall(() => bare('Look', cwd)),
      );
      report(
        'Request to first model call, times the bare SDK',
        ours / theirs,
        { most: 1.25 },
        `${ms(ours)} / ${ms(theirs)}`,
      );
    },

    async large() {
      const files = Array.from({ length: 20_000 }, (_, at) => [
        `src/${at % 200}/file-${at}.js`,
        `// ${at}\n`.repeat(100),
      ]);
      const project = makeRepository(join(deputy.projects, 'large'), Object.fromEntries(files));
      git(project, 'gc', '-q');
      const [cwd, worktree] = [checkoutOf(project), join(deputy.root, 'worktree')];
      const [ours, theirs, adding] = await inTurn(
        5,
        async () => {
          const time = await untilFirstCall(() => viaDeputy('Look', 'large'));
          await deputy.call('discard', { job: (await deputy.call('jobs', { limit: 1 }))[0].id });
          return time;
        },
        () => untilFirstCall(() => bare('Look', cwd)),
        async () => {
          const time = await timed(() => git(project, 'worktree', 'add', '-q', '-f', '--detach', worktree));
          rmSync(worktree, { recursive: true });
          return time;
        },
      );
      const detail = `(${ms(ours)} - ${ms(theirs)}) / ${ms(adding)}`;
      report(
        'The same on 20,000 files, over bare, times `git worktree add`',
        (ours - theirs) / adding,
        { most: 1.2 },
        detail,
      );
    },

    async calls() {
      const lines = (at: number) => [
        `echo ${at} > src/note-${at}.txt`,
        `grep -rn ${at} src | head`,
        'git status --short',
        'ls src',
      ];
      deputy.scene('Make 100 calls', ...Array.from({ length: 25 }, (_, at) => lines(at).map(bash)).flat());
      const whole = async (run: () => Promise<void>): Promise<number> => {
        deputy.model.requests.length = 0;
        const time = await timed(run);
        if (deputy.model.requests.length < 101) throw new Error('It made fewer than 100 calls.');
        return time;
      };
      const bareJob = (hooks = {}) => {
        const cwd = checkoutOf(deputy.project);
        return whole(() => bare('Make 100 calls', cwd, hooks));
      };
      const idle = [{ hooks: [async () => ({})] }];
      const [ours, theirs, hooked] = await inTurn(
        3,
        () => whole(() => viaDeputy('Make 100 calls', 'shop')),
        bareJob,
        // What Claude Code itself charges for having Deputy's two hooks.
        () => bareJob({ PreToolUse: idle, PostToolUseFailure: idle }),
      );
      report(
        'A whole job of 100 commands, times the bare SDK',
        ours / theirs,
        { most: 1.1 },
        `${ms(ours)} / ${ms(theirs)}, or ${ms(hooked)} with hooks that do nothing`,
      );
    },

    async list() {
      await deputy.follow(await deputy.order('Be listed'));
      const node = (...args: string[]) =>
        timed(() => execa(process.execPath, args, { env: deputy.env, extendEnv: false }));
      const [ours, theirs] = await inTurn(
        21,
        () => node(BIN, 'jobs'),
        () => node('-e', '0'),
      );
      report('`deputy jobs`, times `node -e 0`', ours / theirs, { most: 3 }, `${ms(ours)} / ${ms(theirs)}`);
    },
  });
} finally {
  await deputy.close();
}
