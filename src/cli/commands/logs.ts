import { stat } from 'node:fs/promises';
import { addAbortSignal } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { LogScan } from '../../diagnostics/logs/scan';
import { plural } from '../../diagnostics/text/plural';
import { troubleshootingOf } from '../../jobs/troubleshooting';
import { ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { decodeStream, readChunks } from '../../sources/files/text-file';
import { CommandFiles } from '../io/command-files';
import { causeOf, recordFailure } from '../io/failures';
import { notice, withProgress } from '../io/terminal';
import type { Report, Reported } from '../report/report';
import type { ClusterFlags, GrantFlags } from './flags';
import { checkGrantFlags, writeGrants } from './grants';
import { withScopedIds } from './scoped-ids';
import { withTarget } from './with-target';

export async function logs(flags: ClusterFlags & GrantFlags, paths: readonly string[]): Promise<Report> {
  checkGrantFlags(flags);
  if (paths.length === 0 && process.stdin.isTTY)
    throw new ExpectedError('Name a log file, or pipe a log into this command.');
  // A scan keeps little in memory, but without these flags V8 would grow its heap for as long as the log goes on.
  setHeapGrowth({ semiSpaceFactor: 1, percent: 10 });
  const files = new CommandFiles(flags.workspace);

  return withTarget(flags, files, async (target, workspace) => {
    const { logs: job, refusals } = troubleshootingOf(target, workspace);
    if (flags.render) workspace.allowRendering({});
    const failures: string[] = [];
    const scanned: [string, Finding[]][] = [];
    for (const path of new Set(paths.length > 0 ? paths : ['-'])) {
      try {
        scanned.push([path, await scanFile(path)]);
      } catch (error) {
        recordFailure(failures, path, error);
      }
    }
    // The workspace's files and trees are kept, and a small heap would be collected over and over as they come in.
    setHeapGrowth({ semiSpaceFactor: 16, percent: 0 });
    const confirmed = scanned.map(async ([file, found]) => {
      const unconfirmed = found.map((finding): Reported => ({ ...finding, file }));
      try {
        return withScopedIds(file, await job.confirm(unconfirmed));
      } catch (error) {
        recordFailure(failures, file, error);
        return withScopedIds(file, unconfirmed);
      }
    });
    const findings = (await Promise.all(confirmed)).flat();
    const { state, problem } = target.status;
    if (state === 'failed' && problem && problem.code !== 'no-kubeconfig' && findings.length > 0) {
      notice(`The findings are not confirmed on the cluster. ${causeOf(problem)}`);
    }
    const details = flags.fix ? { fixed: await writeGrants(refusals, files, findings, flags, failures) } : {};
    return { findings, failures, details, scope: plural(scanned.length, 'log') };
  });
}

/** With a `percent` of 0, V8 chooses how far the old generation grows. */
function setHeapGrowth({ semiSpaceFactor, percent }: { semiSpaceFactor: number; percent: number }): void {
  setFlagsFromString(`--semi-space-growth-factor=${semiSpaceFactor}`);
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

async function scanFile(path: string): Promise<Finding[]> {
  const scan = new LogScan();
  const stats = path === '-' ? undefined : await stat(path);
  if (stats?.isDirectory()) throw new ExpectedError('it is a folder; name the logs in it');
  await withProgress('Reading', async (advance) => {
    const bytes = stats ? readChunks(path, (done) => advance(done, stats.size)) : standardInput();
    for await (const chunk of decodeStream(bytes)) scan.write(chunk);
  });
  return scan.findings();
}

/** Ends at Ctrl-C, so that a followed log is reported as far as it was read. */
async function* standardInput(): AsyncIterable<Uint8Array> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once('SIGINT', interrupt);
  try {
    yield* addAbortSignal(interruption.signal, process.stdin);
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
  } finally {
    process.off('SIGINT', interrupt);
  }
}
