// A file's name need not be UTF-8, so paths that go from git back to git or to the disk are bytes, one to a character.
import { lstatSync, mkdtempSync, readFileSync, type Stats } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A larger file is not read into memory, and counts as different. */
const COMPARED_BYTES = 64 * 1024 * 1024;

export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
export const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

export function onDisk(folder: string, path: string): Buffer {
  return Buffer.from(join(asBytes(folder), path), 'latin1');
}

/** The file or link at `path`, if there is one with no link on the way to it. */
export function fileIn(folder: string, path: string): Stats | undefined {
  const at = (part: string): Stats | undefined => lstatSync(onDisk(folder, part), { throwIfNoEntry: false });
  if (!foldersAbove(path).every((part) => at(part)?.isDirectory())) return undefined;
  const stats = at(path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** Whether both folders have a plain file at `path`, with the same bytes. */
export function isSameFile(path: string, one: string, other: string): boolean {
  const [first, second] = [fileIn(one, path), fileIn(other, path)];
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return first.size < COMPARED_BYTES && readFileSync(onDisk(one, path)).equals(readFileSync(onDisk(other, path)));
}

/** "a" and "a/b", for "a/b/c". */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

export async function withScratch<T>(use: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const folder = mkdtempSync(join(parent, 'deputy-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
