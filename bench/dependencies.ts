// How long a second job or a check waits for its dependencies, beside a fresh install from a warm cache. Both run in a
// sandbox that has started. It takes a git checkout of a Node project, and by default uses Deputy's own dependencies.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { git, makeRepository, scratchDir } from '../e2e/rig/repository.ts';
import { sandboxAround } from '../e2e/rig/sandbox.ts';
import { installInto } from '../src/project/ready.ts';
import { scriptsIn } from '../src/sandbox/scripts.ts';
import { inTurn, ms, report, timed } from './rig/measure.ts';

const root = scratchDir();
const path = process.argv.slice(2).find((given) => existsSync(join(given, 'package.json'))) ?? ownDependencies();
const commit = git(path, 'rev-parse', 'HEAD');
const command = existsSync(join(path, 'pnpm-lock.yaml'))
  ? 'corepack pnpm install --frozen-lockfile --prefer-offline'
  : 'npm ci --no-audit --no-fund --prefer-offline';
const passed = Object.entries(process.env).filter(([name]) => /^PATH$|_CERTS?(?:_FILE)?$|_REGISTRY$/.test(name));
const env = { ...Object.fromEntries(passed), HOME: homedir(), DEPUTY_HOME: join(root, 'deputy') };
const folder = join(root, 'checkout');

function ownDependencies(): string {
  const read = (name: string): string => readFileSync(new URL(`../${name}`, import.meta.url), 'utf8');
  const manifest = JSON.stringify({ ...JSON.parse(read('package.json')), scripts: {} });
  return makeRepository(join(root, 'project'), {
    'package.json': manifest,
    'package-lock.json': read('package-lock.json'),
  });
}

async function inSandbox(work) {
  const sandbox = sandboxAround(folder, env);
  const run = scriptsIn(sandbox, { timeoutMs: 1_200_000, permitHost: async () => false });
  await run('true', folder);
  return work({ run, quietly: run, cache: sandbox.cache }).finally(() => sandbox.close());
}

/** `install` gets a fresh checkout, and returns what failed. */
const measure = (install) => async (): Promise<number> => {
  rmSync(folder, { recursive: true, force: true });
  git(root, 'clone', '-q', resolve(path), folder);
  return inSandbox((machine) =>
    timed(async () => {
      const failed = await install(machine);
      if (failed?.exitCode) throw new Error(failed.output);
    }),
  );
};

const site = {
  workspace: { project: { path: resolve(path) } },
  start: { kind: 'commit', commit },
  commit,
  folder,
  snapshots: join(root, 'snapshots'),
  inClean: inSandbox,
};
const [ready, fresh] = await inTurn(
  3,
  measure((machine) => installInto({ ...site, machine }, [{ command, folder: '.' }])),
  measure((machine) => machine.run(command, folder)),
);
report(
  'Dependencies from a snapshot, beside a fresh install',
  ready / fresh,
  { most: 0.25 },
  `${ms(ready)} / ${ms(fresh)}`,
);
