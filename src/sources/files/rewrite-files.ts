import { access, constants, open, readFile, realpath, stat } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import writeFileAtomic from 'write-file-atomic';
import { assertExpected, ExpectedError } from '../../model/errors';
import { reasonOf, type TextFile } from './text-file';

/** Another run holds a lock only while it writes. One that was killed leaves it, until it is stale after 10 s. */
const LOCK_RETRIES = { retries: 30, minTimeout: 20, maxTimeout: 500 };
const OWNER_MAY_WRITE = 0o200;

export interface Rewritten {
  readonly file: TextFile;
  readonly text: string;
}

export class NotRewritten extends ExpectedError {
  constructor(
    readonly file: TextFile,
    reason: string,
  ) {
    super(`not fixed: ${reason}`);
  }
}

/** Replaces the texts, and keeps each file's encoding, mode and owner. If one file is refused, none is written. */
export async function rewriteTextFiles(rewrites: readonly Rewritten[]): Promise<void> {
  const { default: lockfile } = await import('proper-lockfile');
  const releases: (() => Promise<void>)[] = [];
  // In one order, so that two runs cannot each wait for the other.
  const forEach = async (step: (rewrite: Rewritten) => Promise<unknown>): Promise<void> => {
    for (const rewrite of rewrites.toSorted((a, b) => (a.file.path < b.file.path ? -1 : 1))) {
      await step(rewrite).catch((error: unknown) => {
        assertExpected(error);
        throw new NotRewritten(rewrite.file, reasonOf(error));
      });
    }
  };
  try {
    await forEach(async ({ file }) => {
      await assertWritable(file);
      const lockfilePath = `${await realpath(file.path)}.kube-triage-lock`;
      releases.push(await lockfile.lock(file.path, { lockfilePath, retries: LOCK_RETRIES }).catch(explainLock));
      if (!(await readFile(file.path)).equals(file.bytes))
        throw new ExpectedError('it changed after it was read, so run the command again');
    });
    await forEach(({ file, text }) => write(file.path, encodeLike(file, text)));
  } finally {
    await Promise.all(releases.map((release) => release()));
  }
}

function explainLock(error: unknown): never {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'EACCES') throw new ExpectedError('its folder is read-only');
  throw code === 'ELOCKED' ? new ExpectedError('another run is writing it') : error;
}

async function assertWritable(file: TextFile): Promise<void> {
  const stats = await stat(file.path);
  if (!stats.isFile()) throw new ExpectedError('it is not a regular file');
  // A rename would replace it all the same, and root may write anything.
  if ((stats.mode & OWNER_MAY_WRITE) === 0) throw new ExpectedError('it is read-only');
  await access(file.path, constants.W_OK);
  if (!encodeLike(file, file.text).equals(file.bytes)) {
    throw new ExpectedError('it is neither UTF-8 nor UTF-16, so writing it would change other characters');
  }
}

/** Atomically, unless a new file could not take the old one's owner, group or other names. */
async function write(path: string, bytes: Buffer): Promise<void> {
  const { uid, gid, nlink } = await stat(path);
  const user = process.geteuid?.() ?? 0;
  const keepsOwner = user === 0 || (uid === user && process.getgroups?.().includes(gid));
  if (keepsOwner && nlink === 1) return writeFileAtomic(path, bytes);
  const handle = await open(path, 'r+');
  try {
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
  } finally {
    await handle.close();
  }
}

function encodeLike({ bytes }: TextFile, text: string): Buffer {
  const encoding = getBOMEncoding(bytes);
  if (!encoding) return Buffer.from(text);
  const marked = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? marked.swap16() : marked;
}
