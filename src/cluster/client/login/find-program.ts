import { basename, delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

/**
 * The file that a command names. A bare name is looked up on PATH, and as in Go never in the working folder, which may
 * be a stranger's repository.
 */
export function findProgram(command: string, { PATH = '' }: NodeJS.ProcessEnv): string | undefined {
  if (basename(command) !== command) return command;
  for (const folder of PATH.split(delimiter).map((entry) => entry.replace(/^"(.*)"$/, '$1'))) {
    const program = isAbsolute(folder) && which.sync(join(folder, command), { nothrow: true });
    if (program) return program;
  }
  return undefined;
}
