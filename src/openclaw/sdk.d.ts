// OpenClaw supplies these modules when it loads the plugin.

declare module 'openclaw/plugin-sdk/channel-outbound' {
  export const sendDurableMessageBatch: import('./api.ts').SendBatch;
}

declare module 'openclaw/plugin-sdk/command-primitives-runtime' {
  export function isAbortRequestText(text: string): boolean;
}
