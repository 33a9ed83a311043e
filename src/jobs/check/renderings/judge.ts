import { checkBody, checkType } from '../../../diagnostics/manifests/check-object';
import { coverageOf, type Covered } from '../../../diagnostics/manifests/coverage';
import { checkMissingType } from '../../../diagnostics/manifests/missing-type';
import { droppedKeys } from '../../../diagnostics/manifests/syntax';
import { checkRole } from '../../../diagnostics/rbac/roles/check-role';
import type { Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import type { KubeObject } from '../../../model/object';
import type { Location } from '../../../model/origin';
import { editsByUri, findingOf } from '../../../model/findings/placing';
import { isError, type Problem } from '../../../model/rule';
import type { Target } from '../../../model/target/target';
import { isForCluster } from '../../../sources/plain/objects';
import { type Cause, RenderedOrigin } from '../../../sources/render/cause';
import type { Rendered, Rendering, Site, SourceProblem } from '../../../sources/render/rendering';
import { entryOf } from '../../../yaml/tree';

/** A rendering, and all that is wrong with it. */
export interface Judged {
  readonly rendering: Rendering;
  readonly rendered: Rendered;
  /** What the rules found, before it was placed. */
  readonly sites: readonly Site[];
  /** What it names, and could not be looked up in a cluster. */
  readonly unverified: readonly string[];
  readonly covered: readonly Covered[];
  /** Of its objects. */
  readonly findings: readonly PlacedFinding[];
  /** Of its files. They do not depend on the target. */
  readonly ownFindings: readonly PlacedFinding[];
}

export interface PlacedFinding extends Finding {
  readonly location: Location;
}

/** Every rule, on every object. */
export function problemsIn({ objects, documents }: Rendered, target: Target): Site[] {
  return objects.flatMap((object) => {
    const document = documents.find((one) => one.holds(object.root))?.document;
    const problems = [...problemsOf(object, target), ...(document ? droppedKeys(document) : [])];
    return problems.map((problem) => ({ object, problem }));
  });
}

export function coveredIn({ objects }: Rendered, target: Target): Covered[] {
  return objects.filter(isForCluster).map((object) => coverageOf(object, target));
}

/** The problems as findings, each at its cause. */
export async function placeProblems(
  sites: readonly Site[],
  rendered: Rendered,
  signal: AbortSignal,
): Promise<PlacedFinding[]> {
  const causes = sites.length > 0 ? await rendered.causesOf(sites, signal) : [];
  return sites.flatMap((site, index) => {
    const cause = causes[index];
    return cause ? findingAt(cause, site) : [];
  });
}

export function ownFindingOf({ subject, template, fixes, ...problem }: SourceProblem): PlacedFinding {
  const { location, code } = problem;
  return {
    ...problem,
    id: idOf(code, subject),
    range: location.range,
    related: template && [{ uri: template.uri, range: template.range, message: 'The template fails here.' }],
    fixes: fixes?.map(({ title, edits }) => ({ id: idOf(title), title, edits: editsByUri(edits), safe: false })),
  };
}

function problemsOf(object: KubeObject, target: Target): readonly Problem[] {
  if (!object.apiVersion || !object.kind) return checkMissingType(object, target);
  if (!isForCluster(object)) return [];
  // SOPS leaves the keys readable, and its values are decrypted after the build.
  if (entryOf(object.root, 'sops'))
    return checkType(object, target).map((problem) => ({ ...problem, fixes: undefined }));
  return [...checkType(object, target), ...(checkBody(object, target) ?? []), ...checkRole(object, target)];
}

function findingAt(cause: Cause, { object, problem }: Site): PlacedFinding {
  const { location, template, note, doubt } = cause;
  const finding = findingOf({ ...object, origin: new RenderedOrigin(() => cause) }, problem);
  return {
    ...finding,
    location,
    severity: doubt && isError(finding) ? 'warning' : finding.severity,
    message: [finding.message, note, doubt].filter(Boolean).join(' '),
    related: template && [{ uri: template.uri, range: template.range, message: 'The template prints it here.' }],
  };
}
