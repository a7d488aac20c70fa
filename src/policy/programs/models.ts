import { SHELLS } from './shells.ts';

export const MODELS = [SHELLS].flatMap((models) => Object.entries(models));
