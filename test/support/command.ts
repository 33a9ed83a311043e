import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI } from '../../scripts/sandbox/project';

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Buffer;
}

/** Runs the built command. */
export function kubeTriage(args: string[], { cwd = homedir(), env, input }: Options = {}) {
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    const child = execFile(process.execPath, [CLI, ...args], options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}

export async function kubeTriageJson(args: string[], options?: Options) {
  const result = await kubeTriage([...args, '--format', 'json'], options);
  return { ...result, ...JSON.parse(result.stdout) };
}

/** A scratch folder that holds these files, by path. */
export function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(homedir(), 'folder-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
