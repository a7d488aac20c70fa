// Apart from the panels' schemas, so that a card can name them without loading zod.

/** The workflows in which a panel of agents, each in a seat, takes up one request. */
export const PANEL_WORKFLOWS = [
  'discover',
  'define',
  'develop',
  'deliver',
  'embrace',
  'debate',
  'review',
  'security',
] as const;
