import type { DeputyPaths } from '../core/paths.ts';
import { installedVersion } from '../process/version.ts';
import { logConsole } from './daemon/log.ts';
import { Receipts } from './daemon/receipts.ts';
import { Lifecycle } from './jobs/lifecycle.ts';
import { Runs } from './jobs/runs.ts';
import { Audits } from './oversight/audits.ts';
import { HostGate } from './oversight/host-gate.ts';
import { Webhooks } from './oversight/webhooks.ts';
import { Landing } from './results/landing.ts';
import { openServices, type Services } from './services.ts';

/** What an operation's handler works with. */
export interface Runner extends Services {
  runs: Runs;
  lifecycle: Lifecycle;
  landing: Landing;
  host: HostGate;
  audits: Audits;
  webhooks: Webhooks;
  receipts: Receipts;
  startedAt: string;
  /** Whether Deputy was upgraded, or a setting changed that a runner reads only as it starts. */
  isOutdated(): boolean;
  /** Serves the page from the first call on. */
  dashboardUrl(): Promise<string>;
  /** Ends this process. Jobs that are under way go on when a runner next starts. */
  exit(andAgain?: boolean): void;
}

/** Call it holding the runner's lock. It takes up the last runner's jobs; they move once `runs.start()` is called. */
export async function openRunner(paths: DeputyPaths, hosting: Pick<Runner, 'exit' | 'dashboardUrl'>): Promise<Runner> {
  const services = await openServices(paths);
  logConsole(services.log);
  const fixedAtStart = (): string => {
    const { database, jobs } = services.settings.lastGood().config;
    return JSON.stringify([database, jobs.maxConcurrent]);
  };
  const settingsAtStart = fixedAtStart();
  function isOutdated(): boolean {
    try {
      return fixedAtStart() !== settingsAtStart || installedVersion() !== services.version;
    } catch {
      // The upgrade is still under way.
      return false;
    }
  }
  const runs = await Runs.open(services);
  const landing = new Landing(services);
  const lifecycle = new Lifecycle(services, runs, landing);
  const host = new HostGate(services);
  await runs.recover();
  await host.recover();
  return {
    ...services,
    runs,
    lifecycle,
    landing,
    host,
    audits: new Audits(services),
    webhooks: new Webhooks(services),
    receipts: new Receipts(services),
    startedAt: new Date().toISOString(),
    isOutdated,
    ...hosting,
  };
}
