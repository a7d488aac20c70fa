import { join } from 'node:path';
import { agentNamed, agentStatuses, allAgents } from '../agents/registry.ts';
import type { Agent } from '../core/agent.ts';
import { DeputyError } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';
import type { Redactor } from '../evidence/redact.ts';
import { type Council, createCouncil } from '../gate/council/council.ts';
import { Desk } from '../gate/desk.ts';
import { Gate } from '../gate/gate.ts';
import { Methods } from '../methods/method.ts';
import { retroOf } from '../methods/retro/retro.ts';
import { Disk } from '../process/disk.ts';
import { probeSandbox } from '../process/sandbox.ts';
import { installedVersion } from '../process/version.ts';
import { openStore, type Store } from '../store/store.ts';
import { type Log, openLog } from './daemon/log.ts';
import { LiveSteps } from './jobs/live-steps.ts';
import { Evidence } from './oversight/evidence.ts';
import { Governance } from './oversight/governance.ts';
import { SettingsFile } from './settings.ts';

/** What the runner's parts share. */
export interface Services {
  paths: DeputyPaths;
  /** Deputy's version, as this process loaded it. */
  version: string;
  settings: SettingsFile;
  redact: Redactor;
  log: Log;
  store: Store;
  desk: Desk;
  gate: Gate;
  council: Council;
  governance: Governance;
  evidence: Evidence;
  live: LiveSteps;
  disk: Disk;
  methods: Methods;
  retro: typeof retroOf;
  /** Throws for a name that is no agent. */
  agent(name: string): Agent;
  agentStatuses(): ReturnType<typeof agentStatuses>;
  sandbox(): ReturnType<typeof probeSandbox>;
}

export async function openServices(paths: DeputyPaths): Promise<Services> {
  const settings = new SettingsFile(paths);
  const redact: Redactor = (value) => settings.lastGood().redact(value);
  const store = await openStore(paths.state, redact, settings.current().config.database);
  const desk = new Desk(store, redact, join(paths.state, 'dev_inbox'));
  const findAgent = (name: string): Agent | undefined => allAgents(settings.lastGood().config.agents).get(name);
  const council = createCouncil({
    agents: findAgent,
    env: () => settings.lastGood().env,
    budget: {
      charge: (usd) => store.spending.add(usd),
      async assertLeft() {
        if ((await store.spending.today()) < settings.lastGood().config.budget.perDayUsd) return;
        throw new DeputyError('refused', `Today's budget is spent. Wait, or raise "budget.perDayUsd" in config.json.`);
      },
    },
  });
  const governance = new Governance(store, settings, paths);
  await governance.noteFirstPolicy();
  let probe = probeSandbox(settings.current().env);

  return {
    paths,
    version: installedVersion(),
    settings,
    redact,
    log: openLog(paths.log, redact),
    store,
    desk,
    gate: new Gate(store, desk, council, redact, () => governance.blockers()),
    council,
    governance,
    evidence: new Evidence(store, paths),
    live: new LiveSteps(),
    disk: new Disk(paths),
    methods: new Methods(paths.methods),
    retro: retroOf,
    agent: (name) => agentNamed(settings.lastGood().config.agents, name),
    agentStatuses: () => agentStatuses(settings.lastGood().config.agents, settings.lastGood().env),
    async sandbox() {
      // A sandbox that works keeps working; one that does not may have been installed since.
      if (!(await probe).available) probe = probeSandbox(settings.lastGood().env);
      return probe;
    },
  };
}
