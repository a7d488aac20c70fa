import { SHOP, startDeputy } from './deputy.ts';
import { PROGRAMS, quietHome, startGeminiModel, startOpenAiModel } from './other-models.ts';

/**
 * `startDeputy` with the real Claude Code, Codex and Gemini CLI, each on a scripted model. Scenes are written once, with
 * Claude's tools. `scene` scripts all three and `sceneFor` one; of the scenes that match, the last one added plays.
 */
export async function startTeam(settings = {}, files = SHOP) {
  const scenes = { codex: [], gemini: [] };
  const [codex, gemini] = await Promise.all([startOpenAiModel(scenes.codex), startGeminiModel(scenes.gemini)]);
  const withPrograms = (changes) => ({ ...changes, agents: { ...PROGRAMS, ...changes.agents } });
  const deputy = await startDeputy(withPrograms(settings), files, { ...codex.env, ...gemini.env });
  quietHome(deputy.home);
  const models = { claude: deputy.model, codex, gemini };

  function sceneFor(agent, match, ...turns) {
    if (agent === 'claude') deputy.scene(match, ...turns);
    else scenes[agent].push({ match, turns });
  }

  return {
    ...deputy,
    models,
    sceneFor,
    scene(match, ...turns) {
      for (const agent of Object.keys(models)) sceneFor(agent, match, ...turns);
    },
    /** Starts a job whose agent takes these turns, and returns its id. */
    async startWith(agent, task, ...turns) {
      sceneFor(agent, task, ...turns);
      return (await deputy.call('start', { task, project: deputy.project, agent })).job.id;
    },
    configure: (changes) => deputy.configure(withPrograms(changes)),
    /** All that one agent's model has been sent, as one text. */
    heardBy: (agent) => JSON.stringify(models[agent].requests),
    async close() {
      await deputy.close();
      await Promise.all([codex.close(), gemini.close()]);
    },
  };
}
