import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { freePort } from './loopback.ts';
import { copyBuild, npmEnvironment, packTarball } from './tarball.ts';

const OPENCLAW = fileURLToPath(new URL('../node_modules/openclaw/openclaw.mjs', import.meta.url));
const HOST_PROGRAMS = fileURLToPath(new URL('../node_modules/.bin', import.meta.url));

const OFFLINE_ENV = {
  OPENCLAW_OFFLINE: '1',
  OPENCLAW_DISABLE_BONJOUR: '1',
  OPENCLAW_NO_AUTO_UPDATE: '1',
  OPENCLAW_NO_RESPAWN: '1',
  // Else the process that we start is only a launcher, and the gateway outlives a SIGKILL of it.
  OPENCLAW_PACKAGED_COMPILE_CACHE_RESPAWNED: '1',
  DO_NOT_TRACK: '1',
};

const OFFLINE_CONFIG = {
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: 'off' } },
  models: { catalogRefresh: { enabled: false } },
  agents: { defaults: { skipBootstrap: true, heartbeat: { every: '0m' } } },
  plugins: { slots: { memory: 'none' } },
};

const DEPUTY_CONFIG = {
  plugins: { allow: ['deputy'], entries: { deputy: { enabled: true, hooks: { allowConversationAccess: true } } } },
};

export interface GatewayOptions {
  /** `tarball` goes through `openclaw plugins install`, as a user does. `built` loads the last build, and is quicker. */
  plugin: 'tarball' | 'built' | 'none';
  /** Other plugins, as `openclaw plugins install` takes them. */
  install?: string[];
  /** Parts of openclaw.json, such as each stand-in's `config`. Objects merge and arrays join. */
  config: object[];
  /** Added to the scrubbed environment. A HOME given here must be a scratch one. */
  env?: Record<string, string>;
}

/** The real OpenClaw gateway, offline and in scratch folders. It returns once the gateway is ready. */
export async function startGateway(options: GatewayOptions) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'deputy-gateway-')));
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: join(root, 'home'),
    TMPDIR: join(root, 'tmp'),
    LANG: 'C.UTF-8',
    ...OFFLINE_ENV,
    ...options.env,
  };
  const state = join(env.HOME, '.openclaw');
  const workspace = join(state, 'workspace');
  const configFile = join(state, 'openclaw.json');
  const output = join(root, 'output.log');
  for (const folder of [workspace, env.TMPDIR]) mkdirSync(folder, { recursive: true });

  const port = await freePort();
  const cli = (args: string[], extra: Record<string, string> = {}) =>
    execa(process.execPath, [OPENCLAW, ...args], {
      cwd: root,
      env: { ...env, ...extra },
      extendEnv: false,
      stdin: 'ignore',
    });
  const configure = (...parts: object[]): void =>
    writeFileSync(configFile, JSON.stringify(parts.reduce(merge, JSON.parse(readFileSync(configFile, 'utf8')))));
  const log = (): string => readFileSync(output, 'utf8');

  writeFileSync(configFile, JSON.stringify(OFFLINE_CONFIG));
  configure({
    gateway: { mode: 'local', bind: 'loopback', port, auth: { mode: 'token', token: 'dummy-gateway-token' } },
    logging: { file: join(root, 'openclaw.log') },
  });
  const tarball = options.plugin === 'tarball' ? [await packTarball(root)] : [];
  for (const source of [...tarball, ...(options.install ?? [])]) {
    await cli(['plugins', 'install', source, '--force', '--accept-capabilities'], await npmEnvironment());
  }
  if (options.plugin === 'built') {
    configure({ plugins: { load: { paths: [join(copyBuild(join(root, 'deputy')), 'dist/linked-plugin')] } } });
  }
  configure(options.plugin === 'none' ? {} : DEPUTY_CONFIG, ...options.config);

  async function boot(tries = 3): Promise<(signal: NodeJS.Signals) => Promise<void>> {
    const file = openSync(output, 'a');
    const child = spawn(process.execPath, [OPENCLAW, 'gateway', 'run'], {
      cwd: root,
      env,
      stdio: ['ignore', file, file],
    });
    closeSync(file);
    const exited = once(child, 'exit');
    const kill = (): void => void child.kill('SIGKILL');
    process.once('exit', kill);
    while (!(await isReady(port))) {
      if (child.exitCode !== null || child.signalCode) {
        // OpenClaw gives a thread of its own 5 seconds to start, which a busy machine can miss.
        if (tries > 1 && log().includes('lease heartbeat did not become ready')) return boot(tries - 1);
        throw new Error(`The gateway did not start:\n${log()}`);
      }
      await sleep(250);
    }
    return async (signal) => {
      child.kill(signal);
      const impatience = setTimeout(kill, 20_000);
      await exited;
      clearTimeout(impatience);
      process.off('exit', kill);
      if (await isReady(port)) throw new Error('The gateway outlived the process that was ended.');
    };
  }

  let end = await boot();
  return {
    port,
    env,
    /** The environment of a terminal in which `openclaw` is this one. */
    terminalEnv: { ...env, PATH: `${HOST_PROGRAMS}:${env.PATH}` },
    /** The assistant's working folder. */
    workspace,
    /** Runs `openclaw ARGS` against this gateway. */
    cli,
    /** All that the gateway has printed. */
    log,
    /** Ends the gateway, runs `whileDown`, and boots it again on the same state. */
    async restart(whileDown?: () => unknown, signal: NodeJS.Signals = 'SIGTERM') {
      await end(signal);
      await whileDown?.();
      end = await boot();
    },
    async stop() {
      await end('SIGTERM');
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function isReady(port: number): Promise<boolean> {
  return fetch(`http://127.0.0.1:${port}/readyz`).then(
    ({ ok }) => ok,
    () => false,
  );
}

function merge(base: unknown, extra: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(extra)) return [...new Set([...base, ...extra])];
  if (!(base instanceof Object && extra instanceof Object)) return extra;
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(extra)) merged[key] = merge(merged[key], value);
  return merged;
}
