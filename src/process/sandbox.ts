import { execa } from 'execa';
import type { Containment } from '../core/agent.ts';
import { oneLine } from '../core/text.ts';
import { readPrompt } from './prompt.ts';

type Probe = { available: true } | { available: false; reason: string };

/** How `contained.ts` begins a line that asks whether a host may be reached. */
export const HOST_QUESTION = 'host? ';

/** The line by which `contained.ts` says that the sandbox is up, and the command is starting. */
export const STARTED = 'started';

const TRIALS: Partial<Record<NodeJS.Platform, string[][]>> = {
  linux: [
    ['socat', '-V'],
    ['bwrap', '--ro-bind', '/', '/', '--unshare-user', '--unshare-net', '--unshare-pid', '--proc', '/proc', 'true'],
  ],
  darwin: [['/usr/bin/sandbox-exec', '-p', '(version 1) (allow default)', '/usr/bin/true']],
};

/** Really starts one: a container or AppArmor can forbid what is installed. */
export async function probeSandbox(env: Record<string, string>): Promise<Probe> {
  const trials = TRIALS[process.platform];
  if (!trials) return { available: false, reason: 'There is none for this system. On Windows, use WSL 2.' };
  for (const [program = '', ...args] of trials) {
    const { failed, code, stderr } = await execa(program, args, { env, extendEnv: false, reject: false });
    if (code === 'ENOENT') return { available: false, reason: 'Install it: `sudo apt install bubblewrap socat`.' };
    if (failed)
      return { available: false, reason: `Allow ${program} user namespaces. It said: ${oneLine(stderr, 200)}` };
  }
  return { available: true };
}

/** The settings that Claude Code's sandbox and our own have in common. They are one library. */
export function sandboxSettings({ writable, readOnly, hidden, allowedHosts }: Containment) {
  return {
    filesystem: { allowWrite: writable, denyWrite: readOnly, denyRead: hidden },
    network: { allowedDomains: allowedHosts, deniedDomains: [], allowLocalBinding: true },
  };
}

/** On Linux each command has a loopback of its own. These relays lead from it, through the sandbox's proxy, to the machine's. */
export function withForwardedPorts(command: string, ports: number[]): string {
  if (ports.length === 0 || process.platform !== 'linux') return command;
  const relays = ports.flatMap((port) => {
    const listening = `:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`;
    const proxy = `PROXY:127.0.0.1:127.0.0.1:${port},proxyport=\${HTTP_PROXY##*:},proxyauth="$_login"`;
    return [
      `(socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=512 ${proxy} >/dev/null 2>&1 &)`,
      `for _try in $(seq 200); do grep -q '${listening}' /proc/net/tcp && break; sleep 0.01; done`,
    ];
  });
  const login = `_login=$(printf %s "$HTTP_PROXY" | sed 's|^http://||; s|@.*||; s|%3D|=|g; s|%2B|+|g; s|%2F|/|g')`;
  return [login, ...relays, command].join('\n');
}

const SYMPTOMS = {
  'sandbox-files': /read-only file system|\bEROFS\b|operation not permitted|\bEPERM\b|device or resource busy/i,
  'sandbox-ports': /connection refused|ECONNREFUSED|(?:couldn't|could not|failed to) connect|network is unreachable/i,
  'sandbox-certificate':
    /CERTIFICATE_VERIFY_FAILED|self.signed.cert|unable.to.(?:get.(?:local.)?issuer|verify.(?:leaf|the first))|signed by unknown authority/i,
  'sandbox-login': /code E(?:401|NEEDAUTH)\b|ERR_PNPM_FETCH_401|\bYN0041\b|401 Error, Credentials|^User for \S+: /m,
};

/** What to do, if this output looks like the sandbox's doing. */
export function sandboxAdvice(output: string): string | undefined {
  const prompts = Object.entries(SYMPTOMS).filter(([, symptom]) => symptom.test(output));
  return prompts.map(([name]) => readPrompt(name)).join('\n') || undefined;
}
