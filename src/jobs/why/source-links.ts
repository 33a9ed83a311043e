import { siteOf, type SourceSite } from '../../diagnostics/health/objects/source-site';
import type { TrailFinding } from '../../diagnostics/health/objects/trail';
import { best, fitOf, isPattern } from '../../diagnostics/rbac/name-patterns';
import type { Finding, ObjectReference } from '../../model/finding';
import type { KubeObject } from '../../model/object';
import { findingOf } from '../../model/findings/placing';
import type { Workspace } from '../../sources/workspace';

/** Ends a root cause at the line of the user's manifests that has to change, and drops what served to find it. */
export async function withSource(workspace: Workspace, finding: TrailFinding): Promise<Finding> {
  const plain = withoutTrail(finding);
  const holders = finding.holders ?? [];
  // A refusal leads to a role, and a controller's finding has its own place.
  if (finding.fixes?.length || (finding.related?.length && 'log' in finding)) return plain;
  const sources = (await Promise.all(holders.map((holder) => sourcesOf(workspace, holder)))).flat();
  const sites = sources.flatMap((source) => {
    const site = siteOf(source, finding);
    return site ? [{ source, site }] : [];
  });
  const [first] = sources;
  const definition = first && { source: first, site: definitionOf(first) };
  const { source, site } = sites[0] ?? (finding.related?.length ? undefined : definition) ?? {};
  const place = site && source?.origin.locate(site.path);
  if (!source || !place) return plain;
  const { fixes } = findingOf(source, { ...site, code: 'invalid-value', severity: finding.severity });
  const related = [{ uri: place.uri, range: place.range, message: site.message }];
  return { ...plain, related, fixes: fixes?.length ? fixes : undefined };
}

function definitionOf({ kind, name = '' }: KubeObject): SourceSite {
  return { path: ['metadata', 'name'], message: `${kind} ${name} is defined here.` };
}

/** A manifest that names no namespace can be applied to any, and a chart's names hold expressions. */
async function sourcesOf(workspace: Workspace, { kind, namespace, name = '' }: ObjectReference): Promise<KubeObject[]> {
  const fitting = (await workspace.installs([kind])).flatMap(({ objects, chart }) =>
    objects
      .filter(
        (object) =>
          object.kind === kind && (!object.namespace || isPattern(object.namespace) || object.namespace === namespace),
      )
      .map((object) => ({ object, fit: fitOf(object.name ?? '', name, chart) }))
      .filter(({ fit }) => fit > 0),
  );
  const closest = best(
    best(fitting, ({ fit }) => fit),
    ({ object }) => Number(object.namespace === namespace),
  );
  return closest.map(({ object }) => object);
}

function withoutTrail(finding: TrailFinding): TrailFinding {
  return {
    ...finding,
    holders: undefined,
    origin: undefined,
    standsAlone: undefined,
    symptoms: finding.symptoms?.map(withoutTrail),
  };
}
