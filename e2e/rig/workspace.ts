import { join } from 'node:path';
import { scriptRunner } from '../../src/process/script.ts';
import { collectWork } from '../../src/workspace/collect.ts';
import { createWorkspace } from '../../src/workspace/create.ts';
import { landMerge, prepareMerge } from '../../src/workspace/merge.ts';
import { runSetup } from '../../src/workspace/setup.ts';
import { makeRepository, scratchDir } from './repository.ts';

export const newProject = (files = { 'a.txt': 'a\n', 'b.txt': 'b\n' }) =>
  makeRepository(join(scratchDir(), 'my shop'), files);

/** A job's workspace on the project, set up and with no agent. Its scripts run with no sandbox. */
export async function openWorkspace(path, root = scratchDir()) {
  const name = crypto.randomUUID();
  const workspace = {
    project: { name: 'shop', path },
    branch: `claw/delegation/${name}`,
    clone: join(root, 'work', name, 'repo'),
    private: join(root, 'state', name),
    shadow: join(root, 'shadow'),
  };
  const run = scriptRunner({
    env: { PATH: process.env.PATH, HOME: root },
    containment: undefined,
    timeoutMs: 120_000,
    marker: name,
    signal: new AbortController().signal,
    permitHost: async () => false,
  });
  const start = await createWorkspace(workspace);
  await runSetup(workspace, start, run);
  const collect = () => collectWork(workspace, start);
  return {
    workspace,
    start,
    run,
    clone: workspace.clone,
    collect,
    changed: async () => (await collect()).files.map((file) => file.path),
    async merge() {
      const prepared = await prepareMerge(workspace, start, 'Merge it', (await collect()).head);
      return 'refused' in prepared ? prepared : landMerge(workspace, start, prepared);
    },
  };
}
