import type { Services } from '../services.ts';

/** Keeps a step's result for the job's later runs too. The engine keeps it only for the present one. */
export async function remember<T>({ store }: Services, id: string, step: string, value: T): Promise<T> {
  await store.jobs.update(id, ({ memos }) => ({ memos: { ...memos, [step]: value } }));
  return value;
}
