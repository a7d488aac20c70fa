import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import { PROMPTS_FOLDER } from '../process/prompt.ts';
import { type Fault, type MethodText, methodName, parseMethod } from './method-file.ts';

const EXTENSION = /\.(?:md|markdown)$/i;
/** The text goes with every request to the model. */
const MAX_BYTES = 64 * 1024;

interface MethodFile {
  name: string;
  file: string;
  source: 'built-in' | 'user';
}

/** A way of working: a Markdown file whose text instructs the agent, and whose front matter names a workflow. */
export interface Method extends MethodFile, MethodText {}

interface BrokenMethod extends MethodFile {
  /** "file:line: cause and fix". */
  problem: string;
}

/** Deputy's methods and the user's, as they are on disk now. A user's file replaces a built-in one of its name. */
export class Methods {
  readonly #userFolder: string;

  constructor(userFolder: string) {
    this.#userFolder = userFolder;
  }

  list(): (Method | BrokenMethod)[] {
    return this.#files().map(read);
  }

  /** Reads only the one file, so that neither the number of methods nor a broken one touches a job's start. */
  find(name: string): Method {
    const files = this.#files();
    const file = files.find((candidate) => candidate.name === methodName(name));
    if (!file) {
      const names = files.map((known) => known.name).join(', ');
      throw new DeputyError('input', `There is no method ${JSON.stringify(name)}. Use one of: ${names}.`);
    }
    const method = read(file);
    if ('problem' in method) throw new DeputyError('config', `The method "${file.name}" is broken. ${method.problem}`);
    return method;
  }

  #files(): MethodFile[] {
    const all = [...filesIn(join(PROMPTS_FOLDER, 'methods'), 'built-in'), ...filesIn(this.#userFolder, 'user')];
    return [...new Map(all.map((file) => [file.name, file])).values()];
  }
}

function filesIn(folder: string, source: MethodFile['source']): MethodFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  // Editors and Finder leave lock and shadow files beside the real ones.
  return readdirSync(folder)
    .filter((name) => EXTENSION.test(name) && !/^[.~#]|^readme\./i.test(name))
    .sort()
    .map((name) => ({ name: methodName(name.replace(EXTENSION, '')), file: join(folder, name), source }));
}

function read(file: MethodFile): Method | BrokenMethod {
  const parsed = parseFile(file);
  return { ...file, ...('line' in parsed ? { problem: `${file.file}:${parsed.line}: ${parsed.message}` } : parsed) };
}

function parseFile({ name, file }: MethodFile): MethodText | Fault {
  try {
    const stat = statSync(file);
    if (!stat.isFile()) return { line: 1, message: 'It is not a file. Put a Markdown file in its place.' };
    if (stat.size > MAX_BYTES) return { line: 1, message: 'It is over the limit of 64 KB. Shorten it.' };
    return parseMethod(name, new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    return { line: 1, message: `It cannot be read: ${messageOf(error)}.` };
  }
}
