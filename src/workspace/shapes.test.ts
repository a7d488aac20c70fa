import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { FIRST_COMMIT, SHAPES } from '../../e2e/rig/checkouts.ts';
import { scratchDir } from '../../e2e/rig/repository.ts';
import { makeHome, shell } from '../../e2e/rig/shell.ts';
import { openWorkspace } from '../../e2e/rig/workspace.ts';

afterEach(() => vi.unstubAllEnvs());

/** CI has time for every third. `npm run test:all` takes them all. */
const CASES = Object.entries(SHAPES).filter((_, at) => process.env.SLOW || at % 3 === 0);
const COMMIT = 'git add -A; git commit -qm Edit';

// Deputy's result equals what the owner's own git makes of the same edits. The owner makes them first, and takes them
// back. Then the agent makes them, with none of the owner's global settings, and commits only the first round.
test.each(CASES)('%s', async (_, { make, edit = '', later = '', decrypt }) => {
  const root = scratchDir();
  const [home, agentHome] = [makeHome(join(root, 'home')), join(root, 'nobody')];
  vi.stubEnv('HOME', home).stubEnv('GIT_CONFIG_NOSYSTEM', '1').stubEnv('XDG_CONFIG_HOME', undefined);
  const project = shell(home, root, `${FIRST_COMMIT}\n{ :\n${make}\n} > /dev/null\npwd`);
  const owner = (script) => shell(home, project, script);
  const first = `echo 3 >> a.txt; echo new > src/new.txt\n${edit}\n${COMMIT}`;
  const second = `mv b.txt src/b.txt; echo 3 >> src/c.txt\n${later}`;
  const history = (head) => owner(`git log --no-color -2 --format='%T %an <%ae>' ${head} --`);
  const state = () =>
    owner(`git status --porcelain -unormal; git ls-files -st; git tag; git ls-files -z | xargs -0 cksum 2>&1 || :`);

  const base = owner('git rev-parse HEAD');
  owner(`cp -a "${root}" "${root}.saved"\n${first}\n${second}\n${COMMIT}`);
  // The files as a checkout gives them, which is not always as they were typed.
  owner(`edited=$(git rev-parse HEAD); git reset -q --hard ${base}; git merge -q --ff-only $edited`);
  const expected = { history: history('HEAD'), state: state() };
  shell(home, '/', `rm -rf "${root}"; mv "${root}.saved" "${root}"`);

  const job = await openWorkspace(project, join(root, 'deputy'), { decrypt });
  const agent = (script) => shell(agentHome, join(job.clone, job.start.subfolder ?? ''), script);
  agent(`find . -name .git -prune -o -type f -exec touch -d '1 hour ago' {} +`);
  expect(await job.collect()).toEqual({ head: base, commits: [], files: [], warnings: [] });

  agent(`${first}\n${second}`);
  const work = await job.collect();
  expect(history(work.head)).toBe(expected.history);
  const merged = await job.merge();
  expect(merged).toMatchObject({ merged: true });
  expect(owner('git rev-parse HEAD^2')).toBe(work.head);
  expect(state()).toBe(expected.state);
});
