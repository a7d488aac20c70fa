import { z } from 'zod';
import type { Citation, Reading, Strategy } from '../core/audit.ts';
import type { Ballot } from '../core/council.ts';
import { DeputyError, messageOf } from '../core/errors.ts';
import { dataBlock, head } from '../core/text.ts';
import { readPrompt } from '../process/prompt.ts';
import { searchPassages, surveyTree } from './passages.ts';
import { CALL_BYTES, type Excerpt, Pile } from './pile.ts';
import { MAX_TERMS, termsOf } from './question.ts';
import type { Tree } from './tree.ts';

export interface Reader {
  name: string;
  ask(ballot: Ballot): Promise<unknown>;
}

interface Question {
  query: string;
  strategy: Strategy;
  maxSubCalls: number;
}

const replySchema = z.object({
  answer: z.string(),
  sources: z.array(z.object({ file: z.string(), line: z.int() })),
  lookUp: z.array(z.string()),
  complete: z.boolean(),
});

const ANSWER_LENGTH = 2400;
const CITED = 20;
/** An overview of a large tree gives each file at least this much, and so covers fewer files. */
const LEAST_SHARE = 2000;
const UNREAD_CITED = 10;

/** Each call gives the model its answer so far and the next excerpts, so no call grows with the tree. */
export async function readTree(
  tree: Tree,
  { query, strategy, maxSubCalls }: Question,
  reader: Reader,
): Promise<Reading> {
  const { files, bytes, tour } = await surveyTree(tree);
  if (bytes === 0)
    throw new DeputyError('input', `There is nothing to read in ${tree.root}. Check the path and .gitignore.`);
  const pile = new Pile(tree);
  const searches: Reading['searches'] = [];

  async function lookUp(names: string[]): Promise<void> {
    const terms = [...new Set(names.map((name) => name.trim().toLowerCase()))]
      .filter((term) => /^\P{Cc}{2,80}$/u.test(term) && !searches.some((done) => done.terms.includes(term)))
      .slice(0, MAX_TERMS);
    if (terms.length === 0) return;
    const { passages, matches } = await searchPassages(tree, terms);
    searches.push({ terms, matches });
    pile.putOnTop(passages);
  }

  if (strategy === 'global') {
    const share = fairShare(tour, maxSubCalls * CALL_BYTES);
    pile.putOnTop(tour.map(({ file }) => ({ file, line: 1, from: 1, to: Infinity, maxBytes: share })));
  } else {
    await lookUp(termsOf(query));
    if (searches.length === 0) throw new DeputyError('input', 'The question has no word to search for.');
  }

  const read = { files: new Set<string>(), bytes: 0 };
  const cited = new Map<string, Citation>();
  let answer: string | null = null;
  let subCalls = 0;
  let stopped = strategy === 'global' ? 'It went through every file that it may read.' : 'No unread passage matches.';
  for (let batch = await pile.take(); batch.length > 0; batch = await pile.take()) {
    try {
      if (subCalls === maxSubCalls) throw new Error(`It reached max_sub_calls, which is ${maxSubCalls}.`);
      subCalls++;
      const reply: z.infer<typeof replySchema> | undefined = replySchema.safeParse(
        await reader.ask(ballotFor(query, strategy, answer, batch)),
      ).data;
      if (!reply) throw new Error(`The answer of ${reader.name} was garbled.`);
      answer = head(reply.answer, ANSWER_LENGTH) || answer;
      for (const excerpt of batch) {
        read.files.add(excerpt.file);
        read.bytes += excerpt.bytes;
      }
      for (const { file, line } of reply.sources) {
        // Only a line that the model was shown can be cited.
        const text = batch
          .map((one) => one.file === file && one.lines[line - one.from])
          .find((one) => typeof one === 'string');
        if (text !== undefined && cited.size < CITED) cited.set(`${file}:${line}`, await tree.cite(file, line, text));
      }
      if (strategy === 'global') continue;
      const before = searches.length;
      if (strategy === 'trace' || !reply.complete) await lookUp(reply.lookUp);
      if (reply.complete && searches.length === before) {
        stopped = 'The model found its answer complete.';
        break;
      }
    } catch (error) {
      stopped = messageOf(error);
      for (const { file, line, from, lines } of answer === null ? batch.slice(0, UNREAD_CITED) : []) {
        cited.set(`${file}:${line}`, await tree.cite(file, line, lines[line - from]));
      }
      break;
    }
  }
  const coverage = { files, bytes, filesRead: read.files.size, bytesRead: Math.min(read.bytes, bytes) };
  const model = subCalls > 0 ? reader.name : null;
  return { answer, strategy, model, subCalls, stopped, searches, coverage, citations: [...cited.values()] };
}

/** The most that one file may take of the budget, once smaller files have been read whole. */
function fairShare(files: { size: number }[], budget: number): number {
  // Line numbers and names take the rest.
  let left = budget * 0.7;
  for (const [index, size] of files
    .map((file) => file.size)
    .sort((a, b) => a - b)
    .entries()) {
    const share = left / (files.length - index);
    if (size > share) return Math.max(share, LEAST_SHARE);
    left -= size;
  }
  return Infinity;
}

function ballotFor(question: string, strategy: Strategy, answerSoFar: string | null, batch: Excerpt[]): Ballot {
  const excerpts = batch.map(({ file, from, lines }) => ({
    file,
    lines: lines.map((text, index) => `${from + index} ${text}`),
  }));
  return {
    instructions: readPrompt('read'),
    prompt: dataBlock({ question, strategy, answerSoFar, excerpts }),
    schema: z.toJSONSchema(replySchema, { target: 'draft-7' }),
  };
}
