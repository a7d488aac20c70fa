import type { Service } from '../core/project.ts';
import { shellQuoted } from '../core/text.ts';
import type { Machine, Ran } from './dependencies.ts';

/** Taking that one for ours would have a job's tests wipe the owner's own database. */
const TAKEN = 'answers before it was started, so something else has its place. Have it use a socket in $TMPDIR.';

export type ProjectServices = Record<string, Service>;

/** What every command gets, so that it finds the services. */
export function serviceVariables(services: ProjectServices): Record<string, string> {
  return Object.assign({}, ...Object.values(services).map(({ env }) => env));
}

/** Starts each that is not running yet, in turn, and waits until it is ready. Returns the first that is not. */
export async function startServices(
  services: ProjectServices,
  folder: string,
  { quietly, sharesPorts }: Pick<Machine, 'quietly' | 'sharesPorts'>,
): Promise<Ran | undefined> {
  for (const [name, service] of Object.entries(services)) {
    const ran = await quietly(startScript(name, service, sharesPorts), folder, serviceVariables(services));
    if (ran.exitCode !== 0) return { ...ran, command: service.command };
  }
  return undefined;
}

/** A command that ends well may have left a daemon, so only one that fails ends the wait early. */
function startScript(name: string, { command, ready, port, waitSeconds }: Service, sharesPorts: boolean): string {
  const signs = [ready && `bash -c ${shellQuoted(ready)}`, port && `(: <>/dev/tcp/localhost/${port})`];
  return `
    log="$TMPDIR/service-${name}.log"
    is_ready() { ${signs.filter(Boolean).join(' && ')}; } >/dev/null 2>&1 </dev/null
    fail() { echo "The service ${name} $1"; tail -n 30 "$log" 2>/dev/null; exit 1; }
    [ -e "$log" ] && is_ready && exit 0
    ${sharesPorts} && is_ready && fail ${shellQuoted(TAKEN)}
    bash -c ${shellQuoted(command)} >"$log" 2>&1 </dev/null &
    service=$!
    until is_ready; do
      kill -0 $service 2>/dev/null || wait $service || fail "ended with exit code $?."
      [ $SECONDS -le ${waitSeconds} ] || fail "was not ready after ${waitSeconds} seconds."
      sleep 0.1
    done`;
}
