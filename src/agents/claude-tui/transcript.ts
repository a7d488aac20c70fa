import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';

/** Follows the file in which Claude Code keeps a session. It has what the screen shows, with no drawing around it. */
export class Transcript {
  readonly #file: string;
  #offset: number;

  /** What the file holds already is the past. */
  constructor(file: string) {
    this.#file = file;
    this.#offset = this.#size();
  }

  /** The messages written since the last call, as the SDK would have given them. */
  read(): SDKMessage[] {
    const fresh = Buffer.alloc(Math.max(0, this.#size() - this.#offset));
    if (fresh.length === 0) return [];
    const file = openSync(this.#file, 'r');
    readSync(file, fresh, { position: this.#offset });
    closeSync(file);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    this.#offset += whole.length;
    return whole.toString().split('\n').flatMap(messageIn);
  }

  #size(): number {
    return statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
  }
}

function messageIn(line: string): SDKMessage[] {
  try {
    const entry = JSON.parse(line, (_, value) => (typeof value === 'string' ? stripVTControlCharacters(value) : value));
    // A resumed session makes up an answer to a prompt that had none.
    if (!entry.message?.content || (entry.message.model === '<synthetic>' && !entry.error)) return [];
    return [{ ...entry, session_id: entry.sessionId, parent_tool_use_id: null }];
  } catch {
    // The rest of a line that a killed program left unfinished.
    return [];
  }
}
