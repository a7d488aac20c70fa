import { allAgents } from '../src/agents/registry.ts';
import { agentContract } from './rig/agent-contract.ts';
import { bash } from './rig/deputy.ts';
import { PROGRAMS, quietHome, startGeminiModel } from './rig/other-models.ts';

const agent = allAgents({ claude: {}, acp: {}, ...PROGRAMS }).get('gemini');
agentContract({
  agent,
  shell: bash,
  instructionsFile: 'AGENTS.md',
  startModel(scenes, home) {
    quietHome(home);
    return startGeminiModel(scenes);
  },
});
