import { Argument, type Command, type Option } from 'commander';
import { visible } from '../cards/visible.ts';
import { oneLine } from '../core/text.ts';
import type { Terminal } from './terminal.ts';

/** Each shell passes the words up to the cursor to `deputy __complete`, and falls back on file names. */
const SCRIPTS = {
  bash: `_deputy() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do COMPREPLY+=("$word"); done < <(deputy __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _deputy deputy`,
  zsh: `_deputy() {
  local -a found
  found=(\${(f)"$(deputy __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${\${found//:/\\\\:}/$'\\t'/:})
  _describe deputy found || _files
}
compdef _deputy deputy`,
  fish: `function __deputy_complete
    set -l word (commandline -ct)
    set -l found (deputy __complete -- (commandline -opc)[2..-1] "$word" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete -c deputy -f -a '(__deputy_complete)'`,
};

type Candidate = [word: string, description: string];

export function addCompletionCommands(program: Command, terminal: Terminal): void {
  program
    .command('completion')
    .description('print the script that makes Tab complete commands, options and jobs')
    .addArgument(new Argument('<shell>', 'your shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => console.log(SCRIPTS[shell]));

  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const typed = words.pop() ?? '';
    for (const [word, description] of await candidates(program, words, typed, terminal)) {
      // The shell would put anything else on the command line as code.
      if (word.startsWith(typed) && /^[\w:.-]+$/.test(word))
        console.log(`${word}\t${visible(oneLine(description, 70))}`);
    }
  });
}

async function candidates(command: Command, words: string[], typed: string, terminal: Terminal): Promise<Candidate[]> {
  const below = command.commands.find((one) => one.name() === words[0]);
  if (below) return candidates(below, words.slice(1), typed, terminal);
  if (words[0] === 'help' && !command.parent) return candidates(command, words.slice(1), typed, terminal);

  const help = command.createHelp();
  const takesValue = (word?: string): Option | undefined =>
    command.options.find(({ long, short, required }) => required && word && (word === long || word === short));
  const option = takesValue(words.at(-1));
  if (option) return valuesOf(option, terminal);
  if (typed.startsWith('-'))
    return help.visibleOptions(command).map(({ long = '', description }) => [long, description]);

  const given = words.filter((word, index) => !word.startsWith('-') && !takesValue(words[index - 1]));
  const argument = command.registeredArguments[given.length];
  if (argument) return valuesOf(argument, terminal);
  return given.length > 0 ? [] : help.visibleCommands(command).map((one) => [one.name(), one.description()]);
}

/** Tab never starts the runner. */
async function valuesOf(slot: Argument | Option, { client, caller }: Terminal): Promise<Candidate[]> {
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice, '']);
  switch (slot.name()) {
    case 'job':
      return (await client.callIfRunning('jobs', {}, caller))?.result.map(({ id, task }) => [id, task]) ?? [];
    case 'method':
      return (await client.callIfRunning('methods', {}, caller))?.result.map(({ name }) => [name, '']) ?? [];
    case 'id': {
      const { approvals = [], questions = [] } = (await client.callIfRunning('overview', {}, caller))?.result ?? {};
      return [
        ...approvals.map(({ id, action }): Candidate => [id, action]),
        ...questions.map(({ id, text }): Candidate => [id, text]),
      ];
    }
    default:
      return [];
  }
}
