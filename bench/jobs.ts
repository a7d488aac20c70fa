// What Deputy adds to the real Claude Code, beside the bare SDK with Claude Code's own sandbox. The model is scripted.
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { execa } from 'execa';
import { ask, bash } from '../e2e/rig/deputy.ts';
import { git, makeRepository } from '../e2e/rig/repository.ts';
import { hardenedOptions } from '../src/agents/claude/options.ts';
import { readPrompt } from '../src/process/prompt.ts';
import { startLightDeputy } from './rig/light-deputy.ts';
import { inTurn, ms, report, runParts, timed } from './rig/measure.ts';

const BIN = fileURLToPath(new URL('../bin/deputy.js', import.meta.url));
const SMALL = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`src/file-${at}.js`, `// ${at}\n`]));

const deputy = await startLightDeputy({ budget: { perDayUsd: 1000 } }, SMALL);

async function bare(prompt: string, cwd: string): Promise<void> {
  const { DEPUTY_HOME, NOT_ALLOWLISTED, ...env } = deputy.env;
  const options = {
    ...hardenedOptions({}, { ...env, CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' }),
    cwd,
    systemPrompt: { type: 'preset', preset: 'claude_code', append: readPrompt('job') },
    sandbox: { enabled: true, failIfUnavailable: true, autoAllowBashIfSandboxed: false },
  };
  const canUseTool = async (_, updatedInput) => ({ behavior: 'allow', updatedInput });
  for await (const message of query({ prompt, options: { ...options, canUseTool } })) {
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
      const [ours, theirs] = await inTurn(
        3,
        () => whole(() => viaDeputy('Make 100 calls', 'shop')),
        () => {
          const cwd = checkoutOf(deputy.project);
          return whole(() => bare('Make 100 calls', cwd));
        },
      );
      const detail = `${ms(ours)} / ${ms(theirs)}`;
      report('A whole job of 100 commands, times the bare SDK', ours / theirs, { most: 0.55 }, detail);
    },

    async memory() {
      const job = await deputy.start(
        'Sit idle',
        ...Array.from({ length: 20 }, () => bash('ls')),
        ask('Go on?', 'Yes', 'No'),
      );
      while (!(await deputy.events(job)).some(({ type }) => type === 'question.asked')) await sleep(200);
      const read = (pid: string, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'latin1');
      const pids = deputy.processesOf((await deputy.call('show', { job })).branch);
      // The agent's own program has the other marker.
      const markerOf = (pid: string) => /DEPUTY_JOB=[^\0]*/.exec(read(pid, 'environ'))?.[0];
      const marker = markerOf(pids.find((pid) => read(pid, 'comm') === 'bwrap\n'));
      const own = pids.filter((pid) => markerOf(pid) === marker);
      const megabytes = (field: RegExp): number =>
        own.reduce((sum, pid) => sum + Number(field.exec(read(pid, 'smaps_rollup'))[1]) / 1024, 0);
      const detail = `${own.length} processes; ${megabytes(/^Pss:\s*(\d+)/m).toFixed(0)} MB with shared pages divided`;
      report('An idle sandbox, resident MB', megabytes(/^Rss:\s*(\d+)/m), { most: 80 }, detail);
      await deputy.call('stop', { job });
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
