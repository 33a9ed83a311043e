import { stat } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import pLimit from 'p-limit';
import { plural } from '../../diagnostics/text/plural';
import type { ClusterStatus, Triage } from '../../jobs/triage';
import { describeBasis, describeMissingSchemas } from '../../model/target/discovery';
import { ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { findFiles, uriOf } from '../../sources/files/disk-files';
import { MANIFEST_EXTENSIONS } from '../../sources/files/files';
import { Lines } from '../../yaml/text';
import { CommandFiles, nameOf, STANDARD_INPUT } from '../io/command-files';
import { causeOf, recordFailure } from '../io/failures';
import { notice, withProgress } from '../io/terminal';
import type { Report, Reported } from '../report/report';
import type { ClusterFlags } from './flags';
import { withScopedIds } from './scoped-ids';
import { withTriage } from './with-triage';

/** Enough that reading and schema requests overlap with checking, and few enough to keep memory flat. */
const FILES_AT_ONCE = 16;

interface CheckFlags extends ClusterFlags {
  readonly fix?: boolean;
  readonly serverDryRun?: boolean;
  readonly workspace?: string;
}

export async function check(flags: CheckFlags, paths: readonly string[]): Promise<Report> {
  if (flags.fix && paths.includes('-'))
    throw new ExpectedError('--fix writes files, so it cannot be used with standard input.');
  const failures: string[] = [];
  const uris = await manifestFiles(paths.length > 0 ? paths : ['.'], failures);
  if (uris.length === 0 && failures.length === 0)
    notice('There is no .yaml, .yml or .json file there, or git ignores them.');
  const files = new CommandFiles(flags.workspace, new Set(uris));

  return withTriage(flags, files, async (triage, workspace) => {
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

    const dryRun = Boolean(flags.serverDryRun) && !unusable;
    const results = await forEachFile('Checking', uris, (uri) => checkFile(triage, files, uri, dryRun), failures);
    // The cluster may have gone away after discovery, while schemas were still being fetched.
    const lost = unusable ?? whyUnusable(triage.status, flags);
    const { withoutSchema = [] } = triage.status;
    if (!lost && basis?.source !== 'bundled' && withoutSchema.length > 0) notice(describeMissingSchemas(withoutSchema));
    return {
      findings: results.flat(),
      failures: lost ? [...failures, lost] : failures,
      scope: `${plural(results.length, 'file')}${basis ? `, checked against ${describeBasis(basis)}` : ''}`,
      details: { basis, ...(flags.fix && { fixed: fixed.sort() }) },
    };
  });
}

function whyUnusable({ problem, state }: ClusterStatus, flags: CheckFlags): string | undefined {
  const named = flags.context !== undefined || flags.kubeconfig !== undefined;
  const needed = named || flags.serverDryRun === true || (state !== 'offline' && problem?.code !== 'no-kubeconfig');
  return problem && needed ? causeOf(problem) : undefined;
}

async function manifestFiles(paths: readonly string[], failures: string[]): Promise<string[]> {
  const found: string[][] = [];
  for (const path of paths) {
    try {
      if (path === '-') found.push([STANDARD_INPUT]);
      else if ((await stat(path)).isDirectory())
        found.push((await findFiles(resolve(path), MANIFEST_EXTENSIONS)).map(uriOf));
      else found.push([uriOf(resolve(path))]);
    } catch (error) {
      recordFailure(failures, path, error);
    }
  }
  return [...new Set(found.flat())];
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

async function checkFile(triage: Triage, files: CommandFiles, uri: string, dryRun: boolean): Promise<Reported[]> {
  const { text } = await files.open(uri);
  const { findings } = await triage.manifests.check({ uri, text });
  const all = dryRun ? [...findings, ...(await triage.manifests.dryRun({ uri, text }))] : findings;
  if (all.length === 0) return [];
  const [file, lines] = [nameOf(uri), new Lines(text)];
  // No line of a Secret is quoted, since any of them may hold its data.
  const quote = ({ range, object, code }: Finding): string | undefined =>
    range && object?.kind !== 'Secret' && !(code === 'yaml-syntax' && /\bkind"?: *["']?Secret\b/.test(text))
      ? lines.textOf(range.start.line)
      : undefined;
  const reported = all.map((finding) => ({ ...finding, file, sourceLine: quote(finding) }));
  // Outside the workspace a file goes by its base name, which another may have too.
  const path = posix.relative(files.roots[0] ?? '', uri);
  return uri !== STANDARD_INPUT && path.startsWith('../') ? withScopedIds(path, reported) : reported;
}
