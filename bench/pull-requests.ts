// What 100 quiet pull requests draw on GitHub's allowance in an hour: the real `gh`, a stand-in and a clock of our own.
// The hour begins with a restart, so no tag is known, and the pull requests have been quiet for an hour.
import { join } from 'node:path';
import { mock } from 'node:test';
import { followedJob } from '../e2e/rig/followed.ts';
import { gitHubPull, startGitHub } from '../e2e/rig/hosted-apis.ts';
import { scratchDir } from '../e2e/rig/repository.ts';
import { createRedactor } from '../src/evidence/redact.ts';
import { Forges } from '../src/forge/forges.ts';
import { Inbox } from '../src/gate/inbox.ts';
import { Jobs } from '../src/runner/job/jobs.ts';
import { look } from '../src/runner/landing/following/look.ts';
import { Watch } from '../src/runner/landing/following/watch.ts';
import { openStore } from '../src/store/store.ts';
import { report } from './rig/measure.ts';

const [PULLS, REPOSITORIES, ALLOWANCE, POLL_MS, HOUR_MS] = [100, 5, 5000, 60_000, 3_600_000];

const home = scratchDir();
for (const name of Object.keys(process.env)) if (/^(?:GH|GITHUB|XDG)_/.test(name)) delete process.env[name];
process.env.HOME = home;
const github = await startGitHub(home, {});
const store = await openStore(join(home, 'state'), createRedactor([]));
const jobs = new Jobs(store, new Inbox(store, join(home, 'inbox')));
const forges = new Forges(() => ({}));
mock.timers.enable({ apis: ['Date'], now: Date.now() });

for (let number = 1; number <= PULLS; number++) {
  const name = `shop-${number % REPOSITORIES}`;
  const [root, commit] = [`GET repos/acme/${name}`, `commit-${number}`];
  const pull = gitHubPull(number, { head: { sha: commit } });
  Object.assign(github.routes, {
    [`${root}/pulls`]: [...(github.routes[`${root}/pulls`] ?? []), pull],
    [`${root}/git/ref/heads/main`]: { object: { sha: 'base' } },
    [`${root}/pulls/${number}`]: pull,
    [`${root}/commits/${commit}/check-runs`]: { check_runs: [] },
    [`${root}/commits/${commit}/status`]: { statuses: [] },
  });
  const id = await followedJob(jobs, number, { machine: store.machine, project: { name, path: name } });
  const { run } = await jobs.apply(id, { type: 'tookIn', pushed: commit, holds: 'abc' });
  const [stamp, at] = [`${pull.updated_at} open ${commit}`, new Date(Date.now() - HOUR_MS).toISOString()];
  await jobs.apply(id, {
    type: 'looked',
    base: 'main',
    look: { stamp, at, baseTip: 'base', isPending: false, run: run.number },
  });
}

const watch = new Watch({
  ...{ store, jobs, pollMs: () => POLL_MS },
  async hostingFor({ project: { name } }) {
    const repository = { host: 'github.com', owner: 'acme', name };
    return { forge: await forges.of({ url: `https://github.com/acme/${name}`, repository }) };
  },
  look: (...what) => look({ store, jobs }, ...what),
});
for (let passed = 0; passed < HOUR_MS; passed += POLL_MS) {
  await watch.round();
  mock.timers.tick(POLL_MS);
}

const { requests } = github;
const failed = requests.find(({ status }) => status >= 400);
if (failed) throw new Error(`The stand-in has no ${failed.name}`);
const counted = requests.filter(({ status }) => status !== 304).length;
const read = new Set(requests.flatMap(({ name }) => /pulls\/\d+$/.exec(name) ?? [])).size;
const detail = `${counted} of ${requests.length} requests counted, and the rest were answered 304; ${read} were read`;
report("100 quiet pull requests, as a share of GitHub's hourly allowance", counted / ALLOWANCE, { most: 0.1 }, detail);
github.close();
await store.db.close();
