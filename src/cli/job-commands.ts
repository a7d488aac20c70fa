export { textOf } from './terminal.ts';
