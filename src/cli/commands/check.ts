import pLimit from 'p-limit';
import { someOf } from '../../diagnostics/text/lists';
import { plural } from '../../diagnostics/text/plural';
import type { ClusterStatus } from '../../jobs/triage';
import { describeBasis, describeMissingSchemas } from '../../model/target/discovery';
import { ExpectedError } from '../../model/errors';
import { CommandFiles, nameOf } from '../io/command-files';
import { causeOf, recordFailure } from '../io/failures';
import { manifestFiles } from '../io/manifest-files';
import { notice, withProgress } from '../io/terminal';
import type { Report } from '../report/report';
import { CheckRun } from './check-run';
import type { ClusterFlags } from './flags';
import { kustomizationsAround, type RenderingFlags, renderOptionsOf, valuesFilesOf } from './rendering-flags';
import { withTriage } from './with-triage';

/** Enough that reading and schema requests overlap with checking, and few enough to keep memory flat. */
const FILES_AT_ONCE = 16;

interface CheckFlags extends ClusterFlags, RenderingFlags {
  readonly fix?: boolean;
  readonly serverDryRun?: boolean;
  readonly workspace?: string;
}

export async function check(flags: CheckFlags, paths: readonly string[]): Promise<Report> {
  if (flags.fix && paths.includes('-'))
    throw new ExpectedError('--fix writes files, so it cannot be used with standard input.');
  const failures: string[] = [];
  const inPaths = await manifestFiles(paths.length > 0 ? paths : ['.'], failures);
  const uris = [...new Set([...inPaths, ...valuesFilesOf(flags)])];
  if (uris.length === 0 && failures.length === 0)
    notice('There is no .yaml, .yml or .json file there, or git ignores them.');
  const files = new CommandFiles(flags.workspace, new Set(uris), await kustomizationsAround(uris));
  const rendering = await renderOptionsOf(flags, inPaths, files);

  return withTriage(flags, files, async (triage, workspace) => {
    workspace.allowRendering(rendering);
    await triage.refresh();
    const unusable = whyUnusable(triage.status, flags);
    const { basis, problem } = triage.status;
    if (unusable && basis?.source !== 'cache') throw new ExpectedError(unusable);
    if (basis && basis.source !== 'live') {
      const why = problem?.code === 'no-kubeconfig' ? 'There is no kubeconfig. ' : '';
      notice(
        `${why}Checking against ${describeBasis(basis)}${basis.source === 'bundled' ? '; custom kinds are unchecked' : ''}.`,
      );
    }

    const fixed: string[] = [];
    if (flags.fix && !unusable) {
      await forEachFile(
        'Fixing',
        uris,
        async (uri) => {
          const text = await files.read(uri);
          const edits = text === undefined ? [] : await triage.manifests.fixAll({ uri, text });
          if (edits.length === 0) return;
          await files.edit(uri, edits);
          workspace.changed(uri);
          fixed.push(nameOf(uri));
          notice(`Fixed ${nameOf(uri)}.`);
        },
        failures,
      );
    }

    const dryRun = flags.serverDryRun && !unusable ? triage.manifests.startDryRun() : undefined;
    const run = new CheckRun(triage, files, new Set(uris), dryRun);
    const begun = await forEachFile('Checking', uris, (uri) => run.begin(uri), failures);
    const results = await forEachFile('Checking links', begun, (uri) => run.checkFile(uri), failures);
    const elsewhere = await forEachFile('Checking', run.filesElsewhere, (uri) => run.checkElsewhere(uri), failures);
    if (flags.fix && !unusable) noticeWithheldFixes(results.flat());
    // The cluster may have gone away after discovery, while schemas were still being fetched.
    const lost = unusable ?? whyUnusable(triage.status, flags);
    const { withoutSchema = [], unread, state } = triage.status;
    if (!lost && basis?.source !== 'bundled' && withoutSchema.length > 0) notice(describeMissingSchemas(withoutSchema));
    return {
      findings: [...results, ...elsewhere].flat(),
      unchecked: run.unchecked,
      notDryRun: run.notDryRun,
      unread: describeUnread(run.notLookedUp, lost ? undefined : unread, state === 'connected'),
      failures: lost ? [...failures, lost] : failures,
      scope: `${plural(results.length, 'file')}${basis ? `, checked against ${describeBasis(basis)}` : ''}`,
      details: { basis, ...(flags.fix && { fixed: fixed.sort() }) },
    };
  });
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
    `Not fixed: ${plural(length, 'finding')} in rendered output. Tried out, the edit changed more than the fault, or it lies in a file that was not named.`,
  );
}

function whyUnusable({ problem, state }: ClusterStatus, flags: CheckFlags): string | undefined {
  const named = flags.context !== undefined || flags.kubeconfig !== undefined;
  const needed = named || flags.serverDryRun === true || (state !== 'offline' && problem?.code !== 'no-kubeconfig');
  return problem && needed ? causeOf(problem) : undefined;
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
