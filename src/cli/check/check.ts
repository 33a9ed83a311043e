import { existsSync, statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import { someOf } from '../../diagnostics/text/lists';
import { plural } from '../../diagnostics/text/plural';
import { ExpectedError } from '../../model/errors';
import { describeMissingSchemas } from '../../model/target/discovery';
import { Workspace } from '../../sources/workspace';
import { CommandFiles, nameOf, STANDARD_INPUT } from '../io/command-files';
import { recordFailure } from '../io/failures';
import { manifestFiles } from '../io/manifest-files';
import { notice, withProgress } from '../io/terminal';
import type { Report } from '../report/report';
import { Baselines, type Seen } from './baselines';
import { CheckRun, startsRendering } from './check-run';
import type { CheckFlags } from './flags';
import { kustomizationsAround, renderOptionsOf, valuesFilesOf } from './rendering-flags';
import { exclusionOf, manifestsAmong } from './selection';
import { Targets } from './targets';

/** Enough that reading and schema requests overlap with checking, and few enough to keep memory flat. */
const FILES_AT_ONCE = 16;

export async function check(flags: CheckFlags, given: readonly string[]): Promise<Report> {
  const paths = given.length > 0 ? given : ['.'];
  const pipe = flags.fix ? paths.find(isPipe) : undefined;
  if (pipe !== undefined) {
    const what = pipe === '-' ? 'standard input' : `the pipe ${pipe}`;
    throw new ExpectedError(`--fix writes files, so it cannot be used with ${what}.`);
  }
  // V8 would let its heap grow to four times what is in use, which for the tree of a large file is a gigabyte.
  setFlagsFromString('--heap-growing-percent=60');
  // Inlining would double the time that V8 spends on compiling the many small rules, and make them no faster.
  setFlagsFromString('--no-turbo-inlining');
  const failures: string[] = [];
  const inPaths = await manifestFiles(paths, failures);
  const found = [...new Set([...inPaths, ...valuesFilesOf(flags)])];
  if (found.length === 0 && failures.length === 0)
    notice('There is no .yaml, .yml or .json file there, or git ignores them.');
  // The files that are excluded still give their CRDs, and are still part of what is rendered.
  const files = new CommandFiles(flags.workspace, new Set(found), await kustomizationsAround(found));
  const workspace = new Workspace(files);
  const { projects } = workspace;
  const isExcluded = exclusionOf(flags, paths, projects);
  const included = found.filter((uri) => !isExcluded(uri));
  const uris = manifestsAmong(included, flags, projects);
  workspace.allowRendering(await renderOptionsOf(flags, inPaths, files));

  const [targets, baselines] = [new Targets(flags, workspace), new Baselines(flags, projects)];
  try {
    // With no file at all, the settings of the current folder still say what is reported.
    const deciding = uris.length > 0 ? uris : [STANDARD_INPUT];
    await Promise.all([targets.open(deciding), baselines.open(deciding)]);
    const unusable = targets.whyUnusable;
    const dryRun = flags.serverDryRun && !unusable ? targets.cluster?.manifests.startDryRun() : undefined;
    const run = new CheckRun({ flags, targets, baselines, files, workspace, dryRun, isExcluded }, new Set(uris));
    const mayFix = flags.fix === true && !unusable;
    const fixed = mayFix ? await forEachFile('Fixing', uris, (uri) => run.fix(uri), failures) : [];
    // The files of one chart all wait for the same renderer, so several renderers are started first.
    const rank = (uri: string): number => Number(!startsRendering(uri));
    const early = uris.toSorted((a, b) => rank(a) - rank(b));
    const readable = new Set(await forEachFile('Checking', early, (uri) => run.begin(uri), failures));
    const begun = uris.filter((uri) => readable.has(uri));
    const results = await forEachFile('Checking links', begun, (uri) => run.checkFile(uri), failures);
    const elsewhere = await forEachFile('Checking', run.filesElsewhere, (uri) => run.checkElsewhere(uri), failures);
    if (mayFix) noticeWithheldFixes(results.flat());

    // The cluster may have gone away after discovery, while schemas were still being fetched.
    const lost = unusable ?? targets.whyUnusable;
    if (lost) failures.push(lost);
    const { basis, withoutSchema = [], unread, state } = targets.cluster?.status ?? {};
    if (!lost && basis?.source !== 'bundled' && withoutSchema.length > 0) notice(describeMissingSchemas(withoutSchema));
    if (flags.writeBaseline !== undefined) await writeBaseline(baselines, run.seen, failures);
    const { summary, unchecked } = run;
    if (flags.strict && summary.unchecked + unchecked.length > 0) {
      const what = summary.unchecked > 0 ? plural(summary.unchecked, 'object') : 'a chart or an overlay';
      failures.push(`--strict: ${what} went unchecked.`);
    }
    // A hook is given files, which need not be manifests. A folder without any is a wrong path, or a wrong glob.
    if (flags.strict && summary.objects === 0 && failures.length === 0 && paths.some(isFolder)) {
      failures.push('--strict: there is no object to check.');
    }
    const { bases, description } = targets;
    return {
      findings: [...results, ...elsewhere].flat(),
      summary: { ...summary, excludedFiles: found.length - included.length },
      baseline: baselines.counts(run.seen),
      unchecked,
      notDryRun: run.notDryRun,
      unread: describeUnread(run.notLookedUp, lost ? undefined : unread, state === 'connected'),
      failures,
      scope: `${plural(results.length, 'file')}${description && `, checked against ${description}`}`,
      details: {
        basis: basis ?? bases[0],
        ...(bases.length > 1 && { bases }),
        ...(flags.fix && { fixed: fixed.flat().sort() }),
      },
    };
  } finally {
    targets.dispose();
  }
}

function isPipe(path: string): boolean {
  return path === '-' || (existsSync(path) && statSync(path).isFIFO());
}

function isFolder(path: string): boolean {
  return path !== '-' && statSync(path).isDirectory();
}

/** A run that is incomplete would drop the entries of what it failed to find. */
async function writeBaseline(baselines: Baselines, seen: Seen, failures: string[]): Promise<void> {
  if (failures.length > 0) failures.push('The baseline was not written.');
  else await baselines.write(seen);
}

/** `refused` says which of the cluster's objects could not be read. */
function describeUnread(
  names: readonly string[],
  refused: string | undefined,
  isConnected: boolean,
): string | undefined {
  if (names.length === 0) return refused;
  const why = isConnected
    ? "A chart's namespace, release or values may be unknown: give -n, --release and -f."
    : 'That takes a cluster.';
  return `Not in the files, and not looked up: ${someOf(names)}. ${refused ?? why}`;
}

function noticeWithheldFixes(findings: Report['findings']): void {
  const { length } = findings.filter(({ rendering, fixes }) => rendering && fixes?.some(({ safe }) => safe));
  if (length === 0) return;
  notice(
    `Not fixed: ${plural(length, 'finding')} in rendered output. Tried out, the edit changed more than the fault, or it lies in a file that was not named, or in another than the finding.`,
  );
}

/** One bad file never stops the others. */
async function forEachFile<T>(
  label: string,
  uris: readonly string[],
  job: (uri: string) => Promise<T>,
  failures: string[],
): Promise<T[]> {
  let done = 0;
  const results = await withProgress(label, (advance) =>
    pLimit(FILES_AT_ONCE).map(uris, async (uri) => {
      try {
        return [await job(uri)];
      } catch (error) {
        recordFailure(failures, nameOf(uri), error);
        return [];
      } finally {
        advance(++done, uris.length);
      }
    }),
  );
  return results.flat();
}
