import { newJob, START, workOn } from './job-model.ts';

/** Stores a finished job whose pull request `number` is open, and returns its id. */
export async function followedJob(jobs, number, more = {}) {
  const { id, run, machine } = await jobs.create(newJob(more));
  const from = { host: 'github.com', owner: 'acme', name: 'shop' };
  const pushed = {
    number,
    remote: 'origin',
    base: 'main',
    from,
    branch: 'round',
    ref: '',
    pushed: 'abc',
    holds: 'abc',
  };
  for (const command of [
    { type: 'claim', run: run.number, machine },
    { type: 'based', start: START },
    { type: 'saved', work: workOn('abc', 'a.js') },
    { type: 'finish', run: run.number },
    { type: 'proposed', url: `https://github.com/acme/shop/pull/${number}`, pushed, head: 'abc', by: 'me' },
  ]) {
    await jobs.apply(id, command);
  }
  return id;
}
