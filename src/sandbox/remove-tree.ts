import { rm } from 'node:fs/promises';
import { execa } from 'execa';

/** Removes what commands wrote. Tools such as Go leave folders that are read-only. */
export async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => execa('chmod', ['-R', 'u+rwX', folder], { reject: false }).then(remove));
}
