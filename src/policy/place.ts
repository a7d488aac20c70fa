import type { Scope } from '../core/action.ts';

/** Where an action happens. Folders are absolute, with their symlinks resolved and no trailing slash. */
export interface Place {
  scope: Scope;
  workspace: string;
  home: string;
  deputyHome: string;
  temp: string[];
  /** Resolves symlinks in the part of an absolute path that exists. Never throws. */
  realpath(path: string): string;
  /** Whether the project has installed a program of this name, so that `npx` would fetch nothing. */
  hasLocalBin?(name: string, cwd: string): boolean;
  /** Whether the project lists this Python package, so that installing it by name adds nothing. */
  declaresPythonPackage?(requirement: string): boolean;
  /** Hosts, exact or `*.example.com`, that contained commands may reach without a question. */
  allowedHosts?: string[];
}
