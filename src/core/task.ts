/** A task, with what a person may choose about it wherever they ask. */
export type TaskChoices = {
  task: string;
  project?: string;
  /** The name of a project to make for it. */
  newProject?: string;
  base?: string;
  withUncommitted?: boolean;
  method?: string;
  agent?: string;
  model?: string;
  effort?: string;
  options?: Record<string, unknown>;
  attempts?: number;
  urgent?: boolean;
};
