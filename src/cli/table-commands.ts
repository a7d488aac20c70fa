import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, type Command as Program } from 'commander';
import { runCommand } from '../client/commands.ts';
import { ARGUMENTS } from '../commands/arguments.ts';
import { type Command, entryOf, usageOf, type Verb, verbsIn } from '../commands/command.ts';
import type { Group } from '../commands/table.ts';
import type { Upload } from '../core/files.ts';
import type { OutputOf } from '../runner/operations/table.ts';
import { EXIT, ifInterrupted } from './exit.ts';
import { LISTINGS } from './listings.ts';
import { type JsonOption, print, printAnswer, type Terminal, tell, textOf } from './terminal.ts';

/** Adds a group of the table's commands. Each prints its cards, unless the terminal has a listing for it. */
export function addTableCommands(program: Program, group: Group, terminal: Terminal): void {
  for (const verb of verbsIn(group)) {
    const { about = '', flags = {} } = entryOf(verb);
    const declared = program.command(usageOf(verb)).description(about);
    for (const { flag, about } of Object.values(flags)) declared.option(flag, about);
    const listing = LISTINGS[verb];
    if (listing) listing(declared, terminal);
    else declared.action(async () => run(await commandIn(verb, declared), declared.opts(), terminal));
  }
}

function saveForViewing(files: Upload[]): void {
  if (files.length === 0) return;
  const folder = mkdtempSync(join(tmpdir(), 'deputy-files-'));
  for (const { name, content } of files) {
    writeFileSync(join(folder, name), content, 'base64');
    console.log(join(folder, name));
  }
}

async function commandIn(verb: Verb, typed: Program): Promise<Command> {
  const { args = [], flags = {} } = entryOf(verb);
  const given: Record<string, unknown> = {};
  for (const [index, name] of args.entries()) {
    const value = typed.processedArgs[index];
    given[name] = ARGUMENTS[name].usage.includes('...') ? await textOf(value) : value;
  }
  for (const [name, { flag }] of Object.entries(flags)) {
    given[name] = typed.getOptionValue(new Option(flag).attributeName());
  }
  return { verb, ...given } as Command;
}

async function run(command: Command, options: JsonOption, { client, caller }: Terminal): Promise<void> {
  const where = 'job' in command ? `deputy show ${command.job}` : 'deputy jobs';
  const goesOn = `The runner finishes what it has begun. See: ${where}`;
  const { output, job, cards } = await ifInterrupted(goesOn, () => runCommand(command, client, caller));
  const language = job?.language ?? 'en';
  const { event }: Partial<OutputOf<'merge'>> = Object(output);
  if (event?.type === 'job.merge-refused') {
    for (const card of await cards(language)) tell(card);
    const error = { code: 'conflict', cause: event.cause, message: event.detail };
    if (options.json) print(options, { error }, '');
    process.exitCode = EXIT.failed;
  } else if (options.json) {
    print(options, job ?? output, '');
  } else {
    const answer = await cards(language);
    printAnswer(answer, job);
    saveForViewing(answer.flatMap(({ files = [] }) => files));
  }
}
