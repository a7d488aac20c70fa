import { join } from 'node:path';
import type { DeputyPaths } from '../core/paths.ts';
import { type Engine, openEngine } from './engine.ts';
import { HostGate } from './host-gate.ts';
import { runJob } from './job-run.ts';
import { Landing } from './landing.ts';
import { Lifecycle } from './lifecycle.ts';
import { openServices, type Services } from './services.ts';

/** What an operation's handler works with. */
export interface Runner extends Services {
  engine: Engine;
  lifecycle: Lifecycle;
  landing: Landing;
  host: HostGate;
  startedAt: string;
  /** Ends this process. Jobs that are under way go on when a runner next starts. */
  exit(): void;
}

/** Call it holding the runner's lock. It takes up the last runner's jobs; they move once `engine.start()` is called. */
export async function openRunner(paths: DeputyPaths, exit: () => void): Promise<Runner> {
  const services = await openServices(paths);
  const { maxConcurrent } = services.settings.current().config.jobs;
  const engine = openEngine(join(paths.state, 'engine.db'), maxConcurrent, (key, steps) =>
    runJob(services, key, steps),
  );
  const landing = new Landing(services);
  const lifecycle = new Lifecycle(services, engine, landing);
  const host = new HostGate(services);
  await lifecycle.recover();
  await host.recover();
  return { ...services, engine, lifecycle, landing, host, startedAt: new Date().toISOString(), exit };
}
