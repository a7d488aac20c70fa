import { type Command, InvalidArgumentError } from 'commander';

/** Most clients give up on a call after a minute. */
const WAIT_SECONDS = 45;

/** The MCP server is a surface of its own, so the composition root hands it in. */
export type ServeMcp = (settings: { version: string; waitMs: number }) => Promise<void>;

export function addMcpCommand(program: Command, serve: ServeMcp): void {
  program
    .command('mcp')
    .description("serve Deputy's tools to an MCP client, on standard input and output")
    .option('--wait <seconds>', 'how long a call waits for its job before it returns the number', seconds, WAIT_SECONDS)
    .action(({ wait }: { wait: number }) => serve({ version: program.version() ?? '', waitMs: wait * 1000 }));
}

function seconds(typed: string): number {
  if (/^\d+(?:\.\d+)?$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a number of seconds, such as 45.');
}
