import { homedir } from 'node:os';
import { join } from 'node:path';
import { subagentName } from '../../agents/claude/action.ts';
import { DeputyError } from '../../core/errors.ts';
import { claudeHome, type DeputyPaths } from '../../core/paths.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';
import { type JsonOption, print, table } from '../terminal.ts';
import { Rehearsal } from './rehearsal.ts';
import { type Report, Tally } from './replay-tally.ts';
import { readTranscripts, transcriptFiles } from './transcripts.ts';

const SHOWN_ROWS = 10;
const HOME_FOLDER = /^(?:\/(?:home|Users)\/[^/]+|\/root)(?=\/|$)/;

/** Judges the user's own conversations with Claude Code as if each had been a sandboxed job. It runs nothing. */
export async function replay(paths: DeputyPaths, given: string[], options: JsonOption): Promise<void> {
  const sources = given.length > 0 ? given : [join(claudeHome(process.env), 'projects')];
  const rehearsal = new Rehearsal(paths, readConfigOrDefaults(paths.config));
  const tally = new Tally();
  const subagents = new Set<string>();
  const judged = new Set<string>();
  const ownHome = homedir();
  const unreadableLines = await readTranscripts(transcriptFiles(sources), (call) => {
    // A resumed conversation repeats the calls of the one before.
    if (call.id && judged.has(`${call.run} ${call.id}`)) return;
    judged.add(`${call.run} ${call.id}`);
    subagents.add(subagentName(call.tool, call.input) ?? '');
    // A transcript may come from another machine.
    const home = HOME_FOLDER.exec(call.workspace)?.[0] ?? ownHome;
    tally.add(call, rehearsal.judge(call, { scope: 'sandbox', workspace: call.workspace, home }, subagents));
  });
  const report = { ...tally.report(), unreadableLines };
  if (report.calls === 0) {
    throw new DeputyError(
      'input',
      `There is no tool call in ${sources.join(', ')}. Name Claude Code's .jsonl transcripts.`,
    );
  }
  print(options, report, inWords(report, unreadableLines));
}

function inWords(report: Report, unreadable: number): string {
  const { runs, calls, asked, questions, noted, refused } = report;
  const section = (heading: string[], rows: (string | number)[][]) =>
    rows.length > 0 && table([heading, ...rows.slice(0, SHOWN_ROWS).map((row) => row.map(String))]);
  const summary = [
    `${asked} of ${runs} runs would have asked (${((100 * asked) / runs).toFixed(1)}%): ${questions} of ${calls} calls.`,
    noted > 0 && `Pushes and changes on the code host, left for the result card: ${noted}.`,
    refused > 0 && `Calls that Deputy never allows: ${refused}.`,
    unreadable > 0 && `Lines left out, because they are not JSON: ${unreadable}.`,
  ];
  const about = report.about.map((one) => [one.runs, one.questions, one.rule, one.example]);
  const grants = report.grants.map((one) => [one.runs, one.questions, one.grants.join(', '), one.project]);
  return [
    summary.filter(Boolean).join('\n'),
    section(['Runs', 'Questions', 'About', 'For example'], about),
    section(['Runs freed', 'Questions saved', 'Always allow', 'In'], grants),
  ]
    .filter(Boolean)
    .join('\n\n');
}
