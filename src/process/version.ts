import { readFileSync } from 'node:fs';

function manifest(): { version: string; openclaw: { build: { openclawVersion: string } } } {
  return JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
}

/** The version that is on disk now, which after an upgrade is not the one that is running. */
export function installedVersion(): string {
  return manifest().version;
}

export function testedOpenClaw(): string {
  return manifest().openclaw.build.openclawVersion;
}
