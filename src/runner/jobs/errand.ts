import { DeputyError } from '../../core/errors.ts';
import type { JobContext } from '../../methods/context.ts';
import type { Method } from '../../methods/method.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { Errand } from '../../store/jobs.ts';

/**
 * Runs another method on a finished job's work, such as a review. If it cannot be done, the job says so and keeps its
 * own verdict: the work is no worse for it.
 */
export async function runErrand(job: JobContext, errand: Errand, method: Method, words: string): Promise<void> {
  const request = readPrompt('seats/errand', { request: job.request, words });
  const context: JobContext = {
    ...ownNames(job, errand.name),
    request,
    options: errand.options,
    subject: { kind: 'job' },
  };
  try {
    await WORKFLOWS[method.workflow].run(context, method.instructions);
  } catch (error) {
    if (!(error instanceof DeputyError)) throw error;
    const facts = error.message.split('\n');
    await context.save('failed', {
      name: `${method.name}-failed`,
      files: { md: `${error.message}\n` },
      facts,
      summary: '',
    });
  }
}

/** Every function of a context is a step, whose name comes first. A job can have many errands of one kind. */
function ownNames(job: JobContext, prefix: string): JobContext {
  const entries = Object.entries(job).map(([key, member]) => [
    key,
    typeof member === 'function' ? (name: string, ...rest: unknown[]) => member(`${prefix}/${name}`, ...rest) : member,
  ]);
  return Object.fromEntries(entries) as JobContext;
}
