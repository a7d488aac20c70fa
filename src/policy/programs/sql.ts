import type { Call } from '../shell/call.ts';

const SQL_DESTROYS =
  /\b(?:drop\s+(?:temp\w*\s+|materialized\s+)?(?:table|database|schema|keyspace|index|view|user|role|owned|column|partition|tablespace|extension|function|trigger|type|sequence|constraint|measurement|series|warehouse|stage)|delete\s+from|detach\s+delete)\b|(?:^|[;"'=])\s{0,8}truncate\s+["`\w]|\balter\s+table\s+\S+\s+(?:drop|delete)\b/i;

/** Whether text holds SQL that destroys data. */
export function destroysData(text: string): boolean {
  return SQL_DESTROYS.test(text.replace(/\/\*[^*]{0,200}\*\//g, ' '));
}

/** Text that begins as a statement does, in SQL or in another database's language. Prose that mentions one does not. */
const STATEMENT = /^\s*(?:--[\w-]+=)?(?:drop|delete|truncate|alter|begin|use|set|with|match|select)\s/i;
const OTHER_DESTROYS =
  /^\s*(?:remove\s+(?:table|database|namespace)\s|(?:db|r)\.[\w.'"()]{0,80}(?:drop|truncate|delete)\w*\(|flush_?(?:all|db)\b)/i;

/** Judges an argument that may be anything. */
export function judgeStatement(call: Call, text: string): void {
  if (STATEMENT.test(text)) judgeQuery(call, text);
  if (OTHER_DESTROYS.test(text)) call.raise('database.destroy', text);
}

export function judgeQuery(call: Call, text: string): void {
  if (destroysData(text)) call.raise('database.destroy', text);
}
