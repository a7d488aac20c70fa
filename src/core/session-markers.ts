/** What a coding agent sets for the programs that it starts. An agent that finds these takes itself for part of that session. */
const MARKER =
  /^(?:CLAUDECODE|AI_AGENT|GEMINI_CLI|CLAUDE_(?:PID|PROJECT_DIR|AGENT_SDK_VERSION)|CLAUDE_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|CHILD_\w+|LAUNCHED_BY_\w+|PERSONS_\w+|SESSION_\w+|MESSAGING_\w+)|CODEX_(?:THREAD_ID|SANDBOX\w*))$/;

export function withoutSessionMarkers<Value>(env: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !MARKER.test(name)));
}
