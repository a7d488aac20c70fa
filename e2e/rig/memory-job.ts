import { WORKFLOWS } from '../../src/methods/workflows/table.ts';

export const PASSED = { status: 'passed', command: 'npm test', commit: 'abc', exitCode: 0, output: '' };
export const FAILED = { ...PASSED, status: 'failed', exitCode: 1, output: '1 failing' };

/**
 * Runs a workflow on a `JobContext` that is plain memory. `seat` gives a seat's last words, or `{ problem }`; `checks`
 * and `answers` are used up in order, and the last of each repeats.
 */
export async function runInMemory(workflow, setting) {
  const { seat, ready = ['claude', 'codex', 'gemini'], checks = [PASSED], answers = ['1'], files = {} } = setting;
  const seen = { seats: [], turns: [], questions: [], documents: [], halted: false };
  const names = new Set();
  const next = (list) => (list.length > 1 ? list.shift() : list[0]);
  const skipped = ['claude', 'codex', 'gemini'].filter((agent) => !ready.includes(agent));
  const steps = {
    lineup: () => ({
      ready,
      skipped: skipped.map((agent) => ({ agent, state: 'logged-out', detail: `Run ${agent} login.` })),
      author: 'claude',
      timeoutMs: 1000,
      autonomy: setting.autonomyMode ?? 'supervised',
      language: setting.language ?? 'en',
    }),
    seats: (step, seats) =>
      seats.map((one) => {
        seen.seats.push({ step, ...one });
        const said = seat({ step, ...one });
        if (said.problem) return said;
        const text = typeof said === 'string' ? said : JSON.stringify(said);
        return one.isSense(text) ? { text } : { problem: 'nonsense' };
      }),
    agent: (_, { prompt }) => `Turn ${seen.turns.push(prompt)} is done.`,
    check: () => next(checks),
    checkAsItStands: () => next(checks),
    ask(_, question) {
      seen.questions.push(question.text);
      const answer = next(answers);
      return question.options[Number(answer) - 1]?.label ?? answer;
    },
    show: () => setting.shown ?? `the code after ${seen.turns.length} turns`,
    locate: (_, cited) => cited.map(({ file, line }) => (line >= 1 && line <= files[file] ? file : null)),
    revision: () => `commit-${seen.turns.length}`,
    save: (_, document) => seen.documents.push(document),
    halt() {
      seen.halted = true;
      throw new Error('halted');
    },
  };
  const durable = Object.entries(steps).map(([kind, step]) => [
    kind,
    async (name, ...rest) => {
      if (names.has(name)) throw new Error(`Two steps are named ${name}`);
      names.add(name);
      return step(name, ...rest);
    },
  ]);
  const { request = 'the request', options = {}, subject = { kind: 'job' } } = setting;
  await WORKFLOWS[workflow]
    .run({ request, options, subject, repairs: 2, ...Object.fromEntries(durable) }, '')
    .catch((error) => {
      if (!seen.halted) throw error;
    });
  const result = seen.documents.at(-1);
  return { ...seen, result, facts: result.facts.join('\n'), md: result.files.md };
}
