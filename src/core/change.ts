/** What a job can be started over with. */
export const CHANGEABLE = ['project', 'agent', 'model', 'effort', 'method'] as const;

export type Changeable = (typeof CHANGEABLE)[number];
