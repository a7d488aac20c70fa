import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { shellQuoted } from '../../core/text.ts';

/** Sends its input down the socket as one line, and prints the answer. With no answer it exits 2, which blocks the call. */
const RELAY = `
const socket = require("net").connect(process.argv[1]);
let answer = "";
socket.write(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8"))) + "\\n");
socket.setEncoding("utf8").on("data", (text) => (answer += text)).on("error", () => (answer = "")).on("close", () => {
  if (answer) return void process.stdout.write(answer);
  console.error("Deputy cannot be reached, so this did not run.");
  process.exitCode = 2;
});`;

export interface HookLine {
  /** The shell command for Claude Code's settings. */
  command: string;
  close(): void;
}

/** Carries Claude Code's hook calls to `answer`. Its signal aborts when the hook has been given up. */
export async function openHookLine(
  socket: string,
  answer: (call: unknown, signal: AbortSignal) => Promise<string>,
): Promise<HookLine> {
  const server = createServer(async (connection) => {
    const gone = new AbortController();
    connection.on('close', () => gone.abort());
    try {
      const lines = createInterface(connection).on('error', () => {});
      const [line] = await once(lines, 'line', { signal: gone.signal });
      connection.end(await answer(JSON.parse(line), gone.signal));
    } catch {
      connection.destroy();
    }
  });
  await once(server.listen(socket), 'listening');
  const words = [process.execPath, '-e', RELAY, socket].map(shellQuoted);
  return { command: `NODE_OPTIONS= ${words.join(' ')}`, close: () => void server.close() };
}
