import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import { eachLine } from '../json-lines.ts';
import type { ToolCall } from './rehearsal.ts';

/** A tool call in one of Claude Code's transcripts. */
export interface RecordedCall extends ToolCall {
  id: string | undefined;
  /** The conversation, which its subagents share. */
  run: string;
  /** The folder in which the conversation began. */
  workspace: string;
}

const entrySchema = z.object({
  sessionId: z.string().optional(),
  cwd: z.string().optional(),
  message: z.object({ content: z.unknown() }).optional(),
});
const callSchema = z.object({
  type: z.literal('tool_use'),
  id: z.string().optional(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});

/** The files themselves, and the transcripts in the folders. A conversation comes before its subagents. */
export function transcriptFiles(paths: string[]): string[] {
  return paths.flatMap((path) => {
    const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
    if (path !== '-' && !stats) {
      throw new DeputyError('input', `There is no ${path}. Name Claude Code's transcripts, or a folder of them.`);
    }
    if (!stats?.isDirectory()) return [path];
    return globSync('**/*.jsonl', { cwd: path })
      .sort()
      .map((name) => join(path, name));
  });
}

/** Calls `take` with each tool call in the files. Returns how many lines were no JSON, as a crash leaves the last. */
export async function readTranscripts(files: string[], take: (call: RecordedCall) => void): Promise<number> {
  const workspaces = new Map<string, string>();
  let unreadable = 0;
  for (const file of files) {
    let [run, begun] = [file, false];
    await eachLine(file, (line) => {
      // Most of a transcript is the output of tools, which need not be parsed.
      if (begun && !line.includes('"tool_use"') && line.trimEnd().endsWith('}')) return;
      const entry = entryIn(line);
      if (!entry) return void unreadable++;
      run = entry.sessionId ?? run;
      if (entry.cwd && !workspaces.has(run)) workspaces.set(run, entry.cwd);
      begun = workspaces.has(run);
      const blocks = entry.message?.content;
      for (const block of Array.isArray(blocks) ? blocks : []) {
        const call = callSchema.safeParse(block).data;
        const workspace = workspaces.get(run) ?? process.cwd();
        if (call) take({ id: call.id, tool: call.name, input: call.input, cwd: entry.cwd, run, workspace });
      }
    });
  }
  return unreadable;
}

function entryIn(line: string): z.infer<typeof entrySchema> | undefined {
  try {
    return entrySchema.safeParse(JSON.parse(line)).data ?? {};
  } catch {
    return undefined;
  }
}
