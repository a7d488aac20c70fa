import { randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import type { Turn } from '../../core/agent.ts';
import { messageOf } from '../../core/errors.ts';
import { shellQuoted } from '../../core/text.ts';
import { locate } from '../../process/search-path.ts';
import { startInBackground } from '../in-sandbox.ts';

type Way = 'outside' | 'background';

/**
 * Claude Code's way into the job's sandbox. It is given a `bash` and a `git` of ours, which hand their work to this
 * process. So no start-up file is read, none of its variables reach a command, and with no door nothing runs.
 */
export interface Door {
  /** What makes Claude Code use it. */
  variables: Record<string, string>;
  /** The command to give Claude Code in place of this one, for it to be run that way, once. */
  ticket(command: string, way: Way): string;
  /** From now on, what is still running stays so when Claude Code ends. */
  letGo(): void;
}

/** The shell's own code for a command that could not be run. */
const NOT_RUN = 126;
/** Until this file exists, nothing of the agent's has run in the clone, and git need not wait for the sandbox. */
const IN_USE = 'in-use';

export async function withDoor<T>(turn: Turn, work: (door: Door) => Promise<T>): Promise<T> {
  const { sandbox, env } = turn;
  mkdirSync(turn.privateFolder, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(turn.privateFolder, 'door'));
  const token = randomUUID();
  const tickets = new Map<string, { command: string; way: Way }>();
  const sockets = new Set<Socket>();
  let isHolding = true;

  async function run(script: string, cwd: string, socket: Socket): Promise<number | null> {
    const gone = new AbortController();
    socket.on('close', () => isHolding && gone.abort());
    const onOutput = (bytes: Buffer): void => void (socket.writable && socket.write(bytes));
    const options = { cwd, env: turn.commandEnv, signal: gone.signal, onOutput };
    const [ticket, held] = [...tickets].find(([one]) => script.includes(one)) ?? [];
    if (!ticket || !held) return (await sandbox.run(script, options)).exitCode;
    tickets.delete(ticket);
    // The repository has a say in `commandEnv`, and so would choose what runs outside.
    if (held.way === 'outside') return (await sandbox.runOutside(held.command, { ...options, env: {} })).exitCode;
    socket.write(await startInBackground(turn, held.command, cwd));
    return 0;
  }

  async function serve(socket: Socket): Promise<void> {
    const [pid = '', program, cwd = '', ...args] = await requestOn(socket, token);
    const script = program === 'git' ? `git ${args.map(shellQuoted).join(' ')} 2>/dev/null` : (args.at(-1) ?? '');
    const exitCode = await run(script, cwd, socket).catch((error) => {
      socket.write(messageOf(error));
      return NOT_RUN;
    });
    writeFileSync(join(folder, `exit-${Number(pid)}`), `${exitCode ?? 137}\n`);
    socket.end();
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    serve(socket).catch(() => socket.destroy());
  });
  const markInUse = (): void => writeFileSync(join(folder, IN_USE), '');
  server.once('connection', markInUse);
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    if (turn.session || sandbox.isRunning) markInUse();
    mkdirSync(join(sandbox.own, 'agent'), { recursive: true, mode: 0o700 });
    writePrograms(folder, (server.address() as AddressInfo).port, token, env);
    return await work({
      variables: { CLAUDE_CODE_SHELL: join(folder, 'bash'), PATH: [join(folder, 'bin'), env.PATH].join(delimiter) },
      ticket(command, way) {
        const ticket = `deputy-${way}-${randomUUID()}`;
        tickets.set(ticket, { command, way });
        // The command stays in sight, for the project's deny rules and for a person at the terminal.
        return `${command}\n# ${ticket}`;
      },
      letGo() {
        isHolding = false;
        for (const socket of sockets) socket.destroy();
      },
    });
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** In Bash, which opens a connection by itself and starts in a millisecond. With `-p` it reads no file and no function. */
function writePrograms(folder: string, port: number, token: string, env: Record<string, string>): void {
  const found = (name: string): string => locate(`/bin/${name}`, env) ?? locate(name, env) ?? name;
  const exitFile = `${shellQuoted(folder)}/exit-$$`;
  const handOver = (program: string): string[] => [
    `: >${exitFile} && exec 3<>/dev/tcp/127.0.0.1/${port} || exit ${NOT_RUN}`,
    `printf '%s\\0' ${token} $(($# + 3)) $$ ${program} "$PWD" "$@" >&3`,
    `${shellQuoted(found('cat'))} <&3`,
    `read -r code <${exitFile} && exit "$code"`,
    `echo "Deputy's sandbox could not be reached." >&2; exit ${NOT_RUN}`,
  ];
  const unused = `[ -e ${shellQuoted(join(folder, IN_USE))} ] || exec ${shellQuoted(locate('git', env) ?? 'false')} "$@"`;
  mkdirSync(join(folder, 'bin'));
  for (const [name, lines] of Object.entries({ bash: handOver('bash'), 'bin/git': [unused, ...handOver('git')] })) {
    writeFileSync(join(folder, name), [`#!${found('bash')} -p`, ...lines, ''].join('\n'), { mode: 0o700 });
    // Where programs may not run, Claude Code would quietly take the machine's own shell.
    accessSync(join(folder, name), constants.X_OK);
  }
}

/** Words that each end in a zero byte: the token, how many follow, and those. */
function requestOn(socket: Socket, token: string): Promise<string[]> {
  return new Promise((resolve, reject) => {
    let text = '';
    socket.setEncoding('utf8').on('close', reject);
    socket.on('data', (more: string) => {
      text += more;
      if (text.length < token.length) return;
      const sent = Buffer.from(text).subarray(0, token.length);
      if (!timingSafeEqual(sent, Buffer.from(token))) return reject(new Error('Wrong token.'));
      const [, count, ...words] = text.split('\0').slice(0, -1);
      if (words.length === Number(count)) resolve(words);
    });
  });
}
