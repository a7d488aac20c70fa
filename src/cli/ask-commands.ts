import type { Command } from 'commander';
import { approvalCard, questionCard } from '../cards/ask.ts';
import { en } from '../cards/en.ts';
import { textOf } from './job-commands.ts';
import { type JsonOption, print, type Terminal } from './terminal.ts';

export function addAskCommands(program: Command, terminal: Terminal): void {
  program
    .command('approvals')
    .description('list the risky actions that wait for you')
    .action(async (options: JsonOption) => {
      const approvals = await terminal.call('approvals', {});
      if (options.json || approvals.length === 0) return print(options, approvals, 'Nothing waits for approval.');
      for (const approval of approvals) print(options, approval, approvalCard(approval, 'en'));
    });

  program
    .command('approve <id>')
    .description('allow a waiting action, once')
    .option('--job', 'also allow this kind of action for the rest of the job')
    .action(async (id: string, options: JsonOption & { job?: boolean }) => {
      const forJob = Boolean(options.job);
      print(options, await terminal.call('approve', { id, forJob }), en.allowed(forJob));
    });

  program
    .command('deny <id> [reason...]')
    .description('deny a waiting action; the reason goes to the agent')
    .action(async (id: string, parts: string[], options: JsonOption) => {
      const reason = await textOf(parts);
      print(options, await terminal.call('deny', { id, reason }), en.denied(reason !== ''));
    });

  program
    .command('questions')
    .description("list agents' questions that wait for you")
    .action(async (options: JsonOption) => {
      const { questions } = await terminal.call('overview', {});
      if (options.json || questions.length === 0) return print(options, questions, 'No question waits for you.');
      for (const question of questions) print(options, question, questionCard(question, 'en'));
    });

  program
    .command('answer <id> <text...>')
    .description("answer an agent's question, with an option's number or your own words")
    .action(async (id: string, parts: string[], options: JsonOption) => {
      const result = await terminal.call('answer', { id, text: await textOf(parts) });
      print(options, result, en.answered(result.question.job, result.answer));
    });
}
