import type { Call } from '../shell/call.ts';

const SQL_DESTROYS =
  /\b(?:drop\s+(?:temp\w*\s+|materialized\s+)?(?:table|database|schema|keyspace|index|view|user|role|owned|column|partition|tablespace|extension|function|trigger|type|sequence|constraint|measurement|series|warehouse|stage)|delete\s+from|detach\s+delete)\b|(?:^|[;"'=])\s{0,8}truncate\s+["`\w]|\balter\s+table\s+\S+\s+(?:drop|delete)\b/i;

/** Whether text holds SQL that destroys data. */
export function destroysData(text: string): boolean {
  return SQL_DESTROYS.test(text.replace(/\/\*[^*]{0,200}\*\//g, ' '));
}

export function judgeQuery(call: Call, text: string): void {
  if (destroysData(text)) call.raise('database.destroy', text);
}
