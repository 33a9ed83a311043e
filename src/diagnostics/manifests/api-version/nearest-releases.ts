// A release that is not bundled is judged by the bundled ones nearest to it.
import { doubtful, isError, type Problem } from '../../../model/rule';
import { describeBasis } from '../../../model/target/discovery';
import { minorOf } from '../../../model/target/release';
import type { Catalog, Target } from '../../../model/target/target';

/** The minor version of a release that the user named, and that is not bundled. */
export function unbundledMinorOf({ discovery, nearest }: Catalog): number | undefined {
  return nearest && discovery?.basis.source === 'release' ? minorOf(discovery.basis.version) : undefined;
}

/** An error only where the releases on both sides refuse the same. Undefined if neither has the kind. */
export function judgedByNearest(
  target: Target,
  check: (release: Target) => readonly Problem[] | undefined,
): Problem[] | undefined {
  const verdicts = (target.nearest ?? []).map((release) => ({
    release,
    problems: check({ ...target, ...release, nearest: undefined }),
  }));
  if (verdicts.every(({ problems }) => !problems)) return undefined;
  const refusals = verdicts.map(({ problems = [] }) => new Set(problems.filter(isError).map(placeOf)));
  const minor = unbundledMinorOf(target) ?? 0;
  const all = verdicts.flatMap(({ release, problems = [] }) => {
    const isNewer = release.discovery?.basis.source === 'release' && minorOf(release.discovery.basis.version) > minor;
    return problems.flatMap((problem): Problem | [] => {
      const noted = (note: string): Problem => ({ ...problem, message: `${problem.message} ${note}` });
      if (isNewer && problem.code === 'api-deprecated') return [];
      if (!isError(problem)) return problem;
      if (refusals.length > 1 && refusals.every((places) => places.has(placeOf(problem)))) {
        return noted(`Checked against the releases before and after ${nameOf(target)}.`);
      }
      // A field never changes its type, and a release that lacks the field refuses it too.
      if (problem.code === 'wrong-type') return noted(`Checked against ${nameOf(release)}.`);
      return doubtful(noted(`${nameOf(release)} refuses this; ${nameOf(target)} is not bundled, and may not.`));
    });
  });
  return [...new Map(all.map((problem) => [placeOf(problem), problem])).values()];
}

function placeOf({ code, path, on, facts }: Problem): string {
  return JSON.stringify([code, path, on === 'key', facts?.field]);
}

function nameOf({ discovery }: Catalog): string {
  return discovery ? describeBasis(discovery.basis) : '';
}
