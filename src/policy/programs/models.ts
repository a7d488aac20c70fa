import { BUILTINS } from './builtins.ts';
import { EDITORS } from './editors.ts';
import { FINDERS } from './find.ts';
import { GIT } from './git.ts';
import { READERS } from './readers.ts';
import { SHELLS } from './shells.ts';
import { WRAPPERS } from './wrappers.ts';
import { WRITERS } from './writers.ts';

export const MODELS = [BUILTINS, SHELLS, WRAPPERS, READERS, WRITERS, EDITORS, FINDERS, GIT].flatMap((models) => Object.entries(models));
