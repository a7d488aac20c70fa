import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { bash, FIX, startDeputy } from './rig/deputy.ts';
import { git, writeFiles } from './rig/repository.ts';

const BIN = fileURLToPath(new URL('../bin/deputy.js', import.meta.url));

let deputy;
let env;
beforeEach(async () => {
  deputy = await startDeputy({ projects: { shop: { check: 'true' } } });
  // No OpenClaw, and no service manager but one that takes notes.
  const takesNotes = '#!/bin/sh\necho "$@" >>"$HOME/service.log"\n';
  writeFiles(join(deputy.root, 'bin'), {
    deputy: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`,
    openclaw: '#!/bin/sh\nexit 127\n',
    systemctl: takesNotes,
    launchctl: takesNotes,
  });
  env = { ...deputy.env, PATH: `${deputy.root}/bin:${deputy.env.PATH}` };
});
afterEach(async () => {
  await desk('kill-server').catch(() => {});
  await deputy.close();
});

const run = (program, ...args) => execa(program, args, { env, extendEnv: false, cwd: deputy.project });
/** The person's terminal is a tmux, on a socket of the test's. */
const desk = (...args) => run('tmux', '-u', '-f', '/dev/null', '-S', join(deputy.root, 'desk'), ...args);
const open = (command) => desk('new-session', '-d', '-x', '100', '-y', '60', command);
const type = (line) => open(`sh -c 'trap : INT; ${line}; echo "exit $?"; read _'`);
const screen = async (...flags) => (await desk('capture-pane', '-p', ...flags)).stdout.trimEnd();
const sees = (text) => deputy.eventually(async () => expect(await screen()).toMatch(text));
const waitingJob = async () => deputy.approvalOf(await deputy.start('Tidy up', bash('rm -rf ~/old'), FIX));

test('a mistake exits 2 and names what was meant; a refusal exits 1', async () => {
  const [command, option, count, refused] = await Promise.all([
    deputy.cli(['merg', '1']),
    deputy.cli(['run', '--json', '--detatch', 'x']),
    deputy.cli(['jobs', '-n', 'ten']),
    deputy.cli(['uninstall'], { env: { ...env, DEPUTY_JOB: 'x' } }),
  ]);
  expect(command).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Did you mean merge?') });
  expect(option).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/--detach\?.*deputy run --help/s) });
  expect(JSON.parse(option.stdout).error.code).toBe('input');
  expect(count).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('whole number') });
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Only a person') });
  expect(await deputy.cli(['gate', '--help'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Examples:\n {2}deputy gate check/),
  });
});

test('a terminal gets one live line, and Ctrl-C at a prompt or in `logs -f` leaves the job waiting', async () => {
  deputy.scene('Tidy up', bash('rm -rf ~/old'), FIX);
  await type('deputy run Tidy up');
  await sees(/Your decision/);
  expect(await screen()).not.toMatch(/#1 shop: \w+ ·/);
  expect(await screen('-e')).toContain('\x1b[3');
  await desk('send-keys', 'C-c');
  await sees(/#1 goes on without this terminal.*deputy stop 1.*exit 130/s);

  await type('NO_COLOR=1 deputy logs -f 1');
  await sees(/deputy approve .*\n#1 shop: waiting[^\n]*$/s);
  const first = await screen();
  await deputy.eventually(async () => expect(await screen()).not.toBe(first));
  expect((await screen()).split('\n')).toHaveLength(first.split('\n').length);
  expect(await screen('-e')).not.toContain('\x1b');
  await desk('send-keys', 'C-c');
  await sees(/#1 goes on without this terminal.*exit 130/s);
  expect(await screen()).not.toMatch(/#1 shop: waiting/);
  expect((await deputy.call('show', { job: '1' })).status).toBe('waiting');
});

test('Tab completes commands, options, choices, jobs and approvals', async () => {
  const { id } = await waitingJob();
  const offered = async (...words) => (await deputy.cli(['__complete', '--', ...words])).stdout.match(/^\S+/gm);
  expect(await offered('gate', 'check', '--scope', '')).toEqual(['job', 'host']);
  expect(await offered('deny', '')).toEqual([id]);
  expect(await offered('evidence', 'verify', '')).toBeNull();

  const shells = {
    bash: ['bash --norc', 'eval "$(deputy completion bash)"'],
    zsh: ['zsh -f', 'autoload compinit; compinit -u -D; eval "$(deputy completion zsh)"'],
    fish: ['fish --no-config', 'deputy completion fish | source'],
  };
  for (const [shell, setUp] of Object.values(shells)) {
    await open(shell);
    await desk('send-keys', `${setUp}; expr 6 '*' 1111`, 'Enter');
    await sees(/6666/);
    await desk('send-keys', 'deputy log', 's --fo', 'Tab');
    await sees(/deputy logs --follow/);
    await desk('send-keys', 'Tab');
    await sees(/deputy logs --follow 1/);
  }
});

test('a pipe gets plain lines', async () => {
  const { id } = await waitingJob();
  const following = deputy.cli(['logs', '-f', '1'], { all: true });
  await deputy.call('deny', { id });
  const { all, exitCode } = await following;
  expect(exitCode).toBe(0);
  expect(all).toMatch(/denied.*#1 shop: done/s);
  expect(all).not.toMatch(/\r|\p{Cc}\[/u);
});

test('`init` links the schema, and `uninstall` undoes it all but keeps work and history', async () => {
  const own = '\uFEFF# 规则\r\nBe brief.\r\n';
  const file = join(deputy.home, 'AGENTS.md');
  writeFiles(deputy.home, { 'AGENTS.md': own });
  await run('deputy', 'init', '--agents-md', file, '--service');
  const { $schema } = JSON.parse(readFileSync(deputy.paths.config, 'utf8'));
  expect(JSON.parse(readFileSync(new URL($schema), 'utf8')).required).toContain('projectRoots');
  const { branch } = await deputy.ended(await deputy.start('Fix add', FIX));

  await type('deputy uninstall');
  await sees(/Stop the runner/);
  await desk('send-keys', 'C-c');
  await sees(/Nothing was removed.*exit 130/s);

  const uninstall = async () => JSON.parse((await run('deputy', 'uninstall', '--agents-md', file, '--json')).stdout);
  expect((await uninstall()).removed).toEqual([`the routing guide in ${file}`, 'the user service', 'the runner']);
  expect(readFileSync(file, 'utf8')).toBe(own);
  expect(readFileSync(join(deputy.home, 'service.log'), 'utf8')).toMatch(/disable --now|bootstrap.*bootout/s);
  expect(existsSync(deputy.paths.pidFile)).toBe(false);
  expect(await uninstall()).toMatchObject({ removed: [], problems: [] });

  expect(git(deputy.project, 'log', '-1', '--format=%s', branch)).toBe('Fix add');
  expect(existsSync(deputy.cloneOf(branch))).toBe(true);
  expect((await deputy.call('show', { job: '1' })).status).toBe('success');
});
