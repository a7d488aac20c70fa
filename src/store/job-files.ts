import type { Upload } from '../core/files.ts';
import type { Store } from './store.ts';
import type { Sealed } from './vault.ts';

type Needs = Pick<Store, 'artifacts' | 'vault'>;

/** Files that people and agents send each other are stored as safely as their words. */
export async function saveFiles({ artifacts, vault }: Needs, job: string, files: Upload[] = []): Promise<void> {
  for (const { name, content } of files) await artifacts.save(job, `files/${name}`, Buffer.from(vault.seal(content)));
}

export async function savedFiles({ artifacts, vault }: Needs, job: string, names: string[] = []): Promise<Upload[]> {
  return Array.fromAsync(names, async (name) => {
    const sealed = await artifacts.read(job, `files/${name}`);
    if (!sealed) throw new Error(`#${job} has no file ${name}.`);
    return { name, content: vault.open(sealed.toString() as Sealed) };
  });
}
