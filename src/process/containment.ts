import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Containment } from '../core/agent.ts';
import { type DeputyPaths, isInside } from '../core/paths.ts';
import { isLoopback } from '../policy/hosts.ts';
import { HOME_SECRETS } from '../policy/secrets.ts';
import { mirrorsOf, settingsWithoutLogins } from './mirrors.ts';

const REGISTRIES = [
  'registry.npmjs.org',
  'registry.yarnpkg.com',
  'repo.yarnpkg.com',
  'jsr.io',
  'npm.jsr.io',
  'pypi.org',
  'files.pythonhosted.org',
  'proxy.golang.org',
  'sum.golang.org',
  'index.crates.io',
  'static.crates.io',
  'rubygems.org',
  'index.rubygems.org',
  'repo.maven.apache.org',
  'repo1.maven.org',
  'plugins.gradle.org',
  'api.nuget.org',
  'repo.packagist.org',
];

/** Each variable moves one tool's cache into Deputy's, so that a job cannot poison the user's own. */
const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm',
  PNPM_HOME: 'pnpm-home',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  COREPACK_HOME: 'corepack',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOMODCACHE: 'go-mod',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
};

/** Git's settings are read-only in the sandbox, so Husky could only fail. */
const QUIET = { HUSKY: '0', npm_config_update_notifier: 'false' };

const MODEL_KEY =
  /^(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|OPENROUTER|AWS)_\w*(?:KEY|TOKEN|HEADERS|CREDENTIALS)/;

/** These name a registry mirror as often as they hold a login, and installs need the mirror. */
const REGISTRY_SETTINGS = /\/(?:\.npmrc|\.yarnrc\.yml|pip\.conf)$/;

interface ContainmentOptions {
  workspace: string;
  paths: DeputyPaths;
  home: string;
  env: Record<string, string>;
  /** Folders that stay read-only even if they lie in temp. */
  protect: string[];
  allowedHosts: string[];
  forwardPorts: number[];
}

export function containmentFor(options: ContainmentOptions): Containment {
  const { workspace, paths, home, env, protect, allowedHosts } = options;
  mkdirSync(paths.cache, { recursive: true });
  const credentials = HOME_SECRETS.map((name) => join(home, name)).filter(
    (path) => existsSync(path) && holdsSecrets(path),
  );
  const settings = settingsWithoutLogins(credentials, join(paths.home, 'mirrors'));
  const mirrors = mirrorsOf(home, env);
  const local = mirrors.filter(({ hostname, port }) => isLoopback(hostname) && port).map(({ port }) => Number(port));
  const remote = mirrors.map(({ hostname }) => hostname).filter((host) => !isLoopback(host));
  const forwardPorts = [...new Set([...options.forwardPorts, ...local])];
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(paths.cache, folder)]);
  const temp = existing(['/tmp', '/var/tmp', env.TMPDIR ?? tmpdir()]);
  const own = existing([workspace, paths.cache]);
  const exposed = existing([home, paths.home, ...protect]).filter((path) => temp.some((one) => isInside(path, one)));
  // Node programs outside the sandbox, OpenClaw among them, run what they find here.
  exposed.push(...existing(temp.map((folder) => join(folder, 'node-compile-cache'))));
  return {
    writable: [...own, ...temp],
    readOnly: [...new Set(exposed.filter((path) => !temp.includes(path)).flatMap((path) => allBut(own, path)))],
    hidden: existing([paths.state, paths.config, dirname(paths.socket), ...credentials]),
    allowedHosts: [...REGISTRIES, ...remote, ...allowedHosts, ...forwardPorts.map((port) => `127.0.0.1:${port}`)],
    forwardPorts,
    hiddenVariables: modelKeysIn(env),
    env: { ...Object.fromEntries(caches), ...QUIET, ...settings },
  };
}

export function modelKeysIn(env: Record<string, string>): string[] {
  return Object.keys(env).filter((name) => MODEL_KEY.test(name));
}

/** The sandboxes let a read-only folder win over a writable one in it, so we name what lies beside the way there. */
function allBut(kept: string[], path: string): string[] {
  if (kept.includes(path)) return [];
  if (!kept.some((folder) => isInside(folder, path))) return [path];
  const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink());
  return entries.flatMap((entry) => allBut(kept, join(path, entry.name)));
}

function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}

function holdsSecrets(path: string): boolean {
  return !REGISTRY_SETTINGS.test(path) || /auth|password|token|key|\/\/[^/\s]*@/i.test(readFileSync(path, 'utf8'));
}
