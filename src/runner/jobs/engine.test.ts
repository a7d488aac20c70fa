import { BackendSqlite } from 'openworkflow/sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openLocalEngine } from './engine.ts';

test('cancelling a run that ends at that very moment is no failure', async () => {
  const { cancelWorkflowRun: cancel, claimWorkflowRun: claim } = BackendSqlite.prototype;
  const racing = vi.spyOn(BackendSqlite.prototype, 'cancelWorkflowRun').mockImplementation(async function (run) {
    await claim.call(this, { workerId: 'other', leaseDurationMs: 1000 });
    await this.completeWorkflowRun({ ...run, workerId: 'other', output: null });
    return cancel.call(this, run);
  });
  onTestFinished(() => racing.mockRestore());
  const engine = openLocalEngine(':memory:', 1, async () => {});
  await engine.cancel(await engine.enqueue({ job: '1', run: 1 }));
  await expect(racing.mock.results[0].value).rejects.toThrow('with status completed');
});
