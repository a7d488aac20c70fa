import { Command, CommanderError } from 'commander';
import type { Client } from '../client/client.ts';
import { DeputyError, messageOf } from '../core/errors.ts';
import { LOCAL } from '../core/job.ts';
import { runsBeneathModel } from '../process/ancestry.ts';
import { installedVersion } from '../process/version.ts';
import { addAgentCommands } from './agent-commands.ts';
import { addAttachCommand } from './attach.ts';
import { addChecksCommand } from './checks-command.ts';
import { addCompletionCommands } from './completion.ts';
import { addDashboardCommand } from './dashboard-command.ts';
import { addAuditCommands } from './evidence/audit-commands.ts';
import { addEvidenceCommands } from './evidence/commands.ts';
import { EXIT } from './exit.ts';
import { addGateCommands } from './gate/commands.ts';
import { addHelp } from './help.ts';
import { addQuestionsCommand } from './listings.ts';
import { addMcpCommand, type ServeMcp } from './mcp-command.ts';
import { addMethodCommands } from './method-commands.ts';
import { addRunCommand } from './run-command.ts';
import { addRunnerCommands } from './runner-commands.ts';
import { addSetupCommands } from './setup/commands.ts';
import { addStateCommands } from './state-commands.ts';
import { addTableCommands } from './table-commands.ts';
import { type JsonOption, print, Terminal, tell } from './terminal.ts';

/** Runs the `deputy` command, and sets the process's exit code. */
export async function runCli(args: string[], client: Client, serveMcp: ServeMcp): Promise<void> {
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on('error', () => process.exit());
  const via = runsBeneathModel(process.env, client.paths.pidFile) ? 'model' : 'person';
  try {
    await buildProgram(new Terminal(client, { ...LOCAL, via, cwd: process.cwd() }), serveMcp).parseAsync(args, {
      from: 'user',
    });
  } catch (error) {
    // Commander has printed its own words by now, be they help or a mistake.
    const isUsage = error instanceof CommanderError;
    if (isUsage && error.exitCode === 0) return;
    if (!isUsage) tell(messageOf(error), 'red');
    const code = error instanceof DeputyError ? error.code : isUsage ? 'input' : 'internal';
    if (args.includes('--json')) print({ json: true }, { error: { code, message: messageOf(error) } }, '');
    process.exitCode = code === 'config' || code === 'input' ? EXIT.usage : EXIT.failed;
  }
}

export function buildProgram(terminal: Terminal, serveMcp: ServeMcp): Command {
  const program = new Command('deputy')
    .description('Hand a coding task to an agent, behind a risk gate, and get back a checked branch.')
    .version(installedVersion())
    .exitOverride();

  addSetupCommands(program.commandsGroup('Set up:'), terminal);
  addCompletionCommands(program, terminal);
  addRunCommand(program.commandsGroup('Jobs:'), terminal);
  addTableCommands(program, 'read', terminal);
  addTableCommands(program, 'steer', terminal);
  addAttachCommand(program, terminal);
  addAgentCommands(program, terminal);
  addMethodCommands(program, terminal);
  addTableCommands(program.commandsGroup('Results:'), 'land', terminal);
  addTableCommands(program.commandsGroup('What waits for you:'), 'decide', terminal);
  addQuestionsCommand(program, terminal);
  program
    .commandsGroup('Inspect:')
    .command('route [message...]')
    .description('whether a chat message would start a job, and with which method')
    .option('--jsonl <file>', 'one {message} a line in, one route a line out')
    .action(async (parts: string[], options: JsonOption & { jsonl?: string }) =>
      (await import('./route.ts')).routeMessages(terminal.client.paths, parts, options),
    );
  addChecksCommand(program, terminal);
  addDashboardCommand(program, terminal);
  addGateCommands(program, terminal);
  addEvidenceCommands(program, terminal);
  addAuditCommands(program, terminal);
  addMcpCommand(program, serveMcp);
  addRunnerCommands(program, terminal);
  addStateCommands(program, terminal);
  addJsonOption(program);
  addHelp(program);
  return program;
}

function addJsonOption(command: Command): void {
  const printsData = command.commands.length === 0 && !['completion', 'login', 'mcp'].includes(command.name());
  if (printsData) command.option('--json', 'print data, for scripts');
  command.commands.forEach(addJsonOption);
}
