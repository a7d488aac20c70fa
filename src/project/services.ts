import type { Service } from '../core/project.ts';
import { shellQuoted } from '../core/text.ts';
import type { RunScript } from '../core/work.ts';
import type { Ran } from './dependencies.ts';

export type ProjectServices = Record<string, Service>;

/** What every command gets, so that it finds the services. */
export function serviceVariables(services: ProjectServices): Record<string, string> {
  return Object.assign({}, ...Object.values(services).map(({ env }) => env));
}

/** Starts each in turn, in a sandbox that lasts, and waits until it is ready. Returns the first that is not. */
export async function startServices(
  services: ProjectServices,
  folder: string,
  run: RunScript,
): Promise<Ran | undefined> {
  for (const [name, service] of Object.entries(services)) {
    const ran = await run(startScript(name, service), folder, serviceVariables(services));
    if (ran.exitCode !== 0) return { ...ran, command: service.command };
  }
  return undefined;
}

/** A command that ends well may have left a daemon, so only one that fails ends the wait early. */
function startScript(name: string, { command, ready, port, waitSeconds }: Service): string {
  const isReady = [ready && `bash -c ${shellQuoted(ready)}`, port && `(: <>/dev/tcp/localhost/${port})`];
  return `
    log="\${TMPDIR:-/tmp}/service-${name}.log"
    fail() { echo "The service ${name} $1"; tail -n 30 "$log"; exit 1; }
    bash -c ${shellQuoted(command)} >"$log" 2>&1 </dev/null &
    service=$!
    until { ${isReady.filter(Boolean).join(' && ')}; } >/dev/null 2>&1 </dev/null; do
      kill -0 $service 2>/dev/null || wait $service || fail "ended with exit code $?."
      [ $SECONDS -le ${waitSeconds} ] || fail "was not ready after ${waitSeconds} seconds."
      sleep 0.1
    done`;
}
