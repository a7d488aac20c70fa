type Json = Record<string, unknown>;

/** What a waiting GSD command held, and a job held of its present one. */
export interface OldTask {
  task: string;
  request: string;
  method: string;
  brief?: { gsd?: { spellings: Json; wasPlanned?: boolean } };
  enclosure?: string;
  agent: string;
  requester: string;
  conversation: string;
  chat?: Json;
  language: string;
  budgetUsd: number;
  sandboxed: boolean;
}

/** A job's record in format 1. What is not named here is carried over without being looked at. */
export interface OldJob extends OldTask, Json {
  id: string;
  status: string;
  run: number;
  project: { path: string };
  stopping: boolean;
  methodDone: boolean;
  turns: Record<string, { state: 'begun' | 'finished'; text?: string }>;
  memos?: Json;
  sessions: Json;
  unsaved: string | null;
  costs: Record<string, number>;
  inbox: string[];
  grants: string[];
  hosts: string[];
  earlierMs: number;
  startedAt: string | null;
  endedAt: string | null;
  start: Json | null;
  work: { head: string } | null;
  landing: { state: string; commit?: string } | null;
  documents?: string[];
  errand?: { name: string; method: string; request: string; options: Json };
  queue?: { current: number; waiting: OldTask[]; earlier: { chat?: Json; conversation: string; until: number }[] };
}
