import { readFileSync } from 'node:fs';

/** The version that is on disk now, which after an upgrade is not the one that is running. */
export function installedVersion(): string {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}
