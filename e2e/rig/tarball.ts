import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** Packs Deputy as it would be published, and returns the file's path. */
export async function packTarball(folder: string): Promise<string> {
  const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: CHECKOUT });
  return join(folder, stdout.trim().split('\n').at(-1) ?? '');
}

/** The published files of the last build, on this checkout's dependencies. It takes no install, so it is quick. */
export function copyBuild(folder: string): string {
  const { files } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8')) as { files: string[] };
  for (const name of ['package.json', ...files].filter((file) => existsSync(join(CHECKOUT, file)))) {
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  }
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** What npm needs under a scratch HOME to reach the user's registry and their warm cache. */
export async function npmEnvironment(): Promise<Record<string, string>> {
  const settings = ['userconfig', 'globalconfig', 'cache', 'registry'].map(async (key) => [
    `npm_config_${key}`,
    (await execa('npm', ['config', 'get', key])).stdout,
  ]);
  const network = Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i.test(name),
  );
  return Object.fromEntries([...(await Promise.all(settings)), ...network, ['npm_config_prefer_offline', 'true']]);
}
