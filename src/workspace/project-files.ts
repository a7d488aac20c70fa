export interface Checks {
  install?: string;
  check?: string;
}

/** A commit's files and the machine's programs, from which the checks are told. */
export interface Files {
  paths: string[];
  has(name: string): boolean;
  read(name: string): Promise<string>;
  canRun(program: string): boolean;
}
