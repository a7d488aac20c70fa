import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Variables that name a package mirror. */
export const MIRROR_VARIABLE =
  /^(?:npm_config_registry|YARN_(?:NPM_)?REGISTRY(?:_SERVER)?|(?:COREPACK_NPM|BUN_CONFIG)_REGISTRY|(?:PIP|UV)_(?:EXTRA_)?INDEX_URL|UV_(?:DEFAULT_)?INDEX|GOPROXY)$/i;

/** The package managers' settings in a home folder. A repository's own are never read: it cannot open a host. */
const SETTINGS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.pip/pip.conf',
  '.config/pip/pip.conf',
  'Library/Application Support/pip/pip.conf',
  '.config/uv/uv.toml',
  '.config/go/env',
  'Library/Application Support/go/env',
  '.cargo/config.toml',
];
const MACHINE_SETTINGS = ['/etc/pip.conf', '/etc/uv/uv.toml'];

/** A setting that names a mirror, with the lines that carry on its list. */
const MIRROR_SETTING =
  /^[ \t]*"?(?:(?:@[\w.-]+:)?registry|npmRegistryServer|(?:extra[-_])?index(?:[-_]url)?|url|GOPROXY)"?[ \t=:].*(?:\n[ \t]+"?https?:.*)*/gim;
const ADDRESS = /https?:\/\/[^\s"',|\]]+/g;
export const LOGIN_IN_URL = /(?<=\/\/)[^/\s]*@/;

/** The mirrors that the user's own package managers are set to use. */
export function mirrorsOf(home: string, env: Record<string, string>): URL[] {
  const settings = [...SETTINGS.map((name) => join(home, name)), ...MACHINE_SETTINGS].flatMap(mirrorLines);
  const variables = Object.entries(env).flatMap(([name, value]) => (MIRROR_VARIABLE.test(name) ? value : []));
  const addresses = [...settings, ...variables].flatMap((text) => text.match(ADDRESS) ?? []);
  return addresses.flatMap((address) => URL.parse(address) ?? []).filter(({ hostname }) => /^[\w.-]+$/.test(hostname));
}

/**
 * A file with a login is hidden from commands. Without the mirror that it also names, an install would ask the public
 * registry for the company's private names. So npm and pip get a copy of just those lines, without the login.
 */
export function settingsWithoutLogins(hidden: string[], folder: string): Record<string, string> {
  const kinds = [
    { variable: 'npm_config_userconfig', name: '.npmrc', heading: [] },
    { variable: 'PIP_CONFIG_FILE', name: 'pip.conf', heading: ['[global]'] },
  ];
  const copies = kinds.flatMap(({ variable, name, heading }) => {
    const lines = mirrorLines(hidden.findLast((path) => path.endsWith(`/${name}`)) ?? '');
    if (lines.length === 0) return [];
    const text = `${[...heading, ...lines].join('\n').replace(new RegExp(LOGIN_IN_URL, 'g'), '')}\n`;
    const copy = join(folder, name);
    mkdirSync(folder, { recursive: true });
    // Another job may be reading it.
    if (textOf(copy) !== text) writeFileSync(copy, text);
    return [[variable, copy]];
  });
  return Object.fromEntries(copies);
}

function mirrorLines(path: string): string[] {
  return textOf(path).match(MIRROR_SETTING) ?? [];
}

function textOf(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
  } catch {
    // Absent or closed to this user, so the package manager does without it too.
    return '';
  }
}
