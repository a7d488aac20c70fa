// How long a round of three seats takes, against its slowest seat alone. The agents are the real programs, and each of
// their scripted models thinks for ten seconds. With --claude, all three seats are Claude Code.
import { startTeam } from '../e2e/rig/team.ts';
import { median, report } from './rig/measure.ts';

const THINKING_MS = 10_000;
const AGENTS = process.argv.includes('--claude') ? ['claude', 'claude', 'claude'] : ['claude', 'codex', 'gemini'];

const team = await startTeam();

/** A discover job has a round of three, and then one seat alone: that of the first agent, which sums up. */
async function discover(agents: string[], delayMs: number) {
  team.configure({ seats: { agents } });
  team.scene('Why is add wrong?', { text: 'A sign error.', delayMs });
  const job = JSON.parse((await team.cli(['run', '--method', 'discover', '--json', 'Why is add wrong?'])).stdout);
  if (!job.outcome?.panel?.facts[0].startsWith('3 of 3')) throw new Error(JSON.stringify(job.outcome ?? job));
  const { events } = await team.call('events', { job: job.id });
  const seconds = (step: string): number => {
    const times = events.filter(({ event }) => event.step === step).map(({ at }) => Date.parse(at));
    return (Math.max(...times) - Math.min(...times)) / 1000;
  };
  return { first: agents[0], alone: seconds(`discover/synthesis-${agents[0]}`), round: seconds('discover/research') };
}

try {
  // The programs' first start reads them from disk and sets up their homes.
  await discover(AGENTS, 0);
  const runs = [];
  for (const shift of AGENTS.keys())
    runs.push(await discover([...AGENTS.slice(shift), ...AGENTS.slice(0, shift)], THINKING_MS));
  console.table(runs);
  const round = median(runs.map((run) => run.round));
  const slowest = Math.max(...runs.map((run) => run.alone));
  report(
    'A round of three seats, times the slowest alone',
    round / slowest,
    { most: 1.2 },
    `${round} s / ${slowest} s`,
  );
} finally {
  await team.close();
}
