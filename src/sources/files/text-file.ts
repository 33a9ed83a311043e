import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { assertExpected, ExpectedError } from '../../model/errors';

const MAX_FILE_MIB = 64;
const CHUNK_BYTES = 2 ** 15;

/** A file's text, without its byte-order mark, and the bytes that it was read from. */
export interface TextFile {
  readonly path: string;
  readonly text: string;
  readonly bytes: Uint8Array;
}

export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

/**
 * A file's bytes, each chunk valid until the next. A read stream would allocate every chunk anew, and tens of megabytes
 * of them wait for a full garbage collection.
 */
export async function* readChunks(path: string, onRead: (bytes: number) => void): AsyncIterable<Uint8Array> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(32 * CHUNK_BYTES);
    for (let total = 0, length; (length = (await file.read(buffer, 0, buffer.length)).bytesRead) > 0;) {
      for (let at = 0; at < length; at += CHUNK_BYTES) yield buffer.subarray(at, Math.min(length, at + CHUNK_BYTES));
      onRead((total += length));
    }
  } finally {
    await file.close();
  }
}

export async function* decodeStream(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8');
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

export function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_MIB * 2 ** 20)
    throw new ExpectedError(`it is over the limit of ${MAX_FILE_MIB} MiB for one file`);
}

/**
 * Synchronous, because for a small file the trips through the thread pool cost several times the read. A repository can
 * hold a link to a device or a pipe, so a pipe is read only where the user named it.
 */
export function readTextFile(path: string, { named = false } = {}): TextFile {
  const stats = statSync(path);
  if (!stats.isFile() && !(named && stats.isFIFO())) throw new ExpectedError('it is not a file');
  checkSize(stats.size);
  const bytes = readFileSync(path);
  return { path, bytes, text: decode(bytes) };
}

/** Differs once the file has changed, and is empty while there is none. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  } catch (error) {
    assertExpected(error);
    return '';
  }
}

/** As `readTextFile`, for one that a flag or a setting names. Its error starts with `name`. */
export function readNamedFile(path: string, name: string): string {
  try {
    return readTextFile(path).text;
  } catch (error) {
    assertExpected(error);
    throw new ExpectedError(`${name}: ${reasonOf(error)}`);
  }
}

/** Of the operating system's refusal, without its code and path. */
export function reasonOf(error: ExpectedError): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? error.message;
}
