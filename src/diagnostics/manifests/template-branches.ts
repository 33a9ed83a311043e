import { findActions } from '../../yaml/template-actions';
import { firstEndingAfter, type Span } from '../../yaml/text';
import { entryOf, nodeAt, stringAt, type YamlDocument, type YamlMap } from '../../yaml/tree';
import { isBuiltInGroup } from './built-in-groups';
import { checkBody, checkType, placeOf } from './check-object';
import type { Manifest, ManifestFacts, Problem } from './rule';

/** A condition on what the cluster is, as in `semverCompare ">=1.19" .Capabilities.KubeVersion.Version`. */
const ASKS_FOR_VERSION = /capabilities|semver|(kube|k8s|kubernetes|api|cluster)\w{0,12}version|isStable|supports[A-Z]/i;
const MAX_VARIANTS = 8;

/** The innermost `if`, `with` or `range` at some place of a template. */
interface Block {
  readonly start: number;
  /** Where the innermost block that asks for the cluster's version starts: this one, or one around it. */
  readonly versionGate: number;
}

/**
 * Checks a template, which may choose its apiVersion and kind by branches, and may write fields for other versions.
 * Only what is wrong whichever way the branches go is reported.
 */
export function checkTemplate(manifest: Manifest, facts: ManifestFacts): readonly Problem[] {
  const variants = variantsOf(manifest);
  const types = variants.flatMap((variant) => (variant ? checkType(variant, facts) : []));
  return [...types, ...wrongInAll(manifest, variants, facts)];
}

/** Checks a template whose kind is an expression, against each of its built-in apiVersion's kinds that it could be. */
export function checkComputedKind(document: YamlDocument, partial: boolean, facts: ManifestFacts): Problem[] {
  const { root } = document;
  const apiVersions = root?.type === 'map' ? root.entries.filter(({ key }) => key === 'apiVersion') : [];
  if (root?.type !== 'map' || apiVersions.length !== 1 || nodeAt(root, 'kind')?.type !== 'unknown') return [];
  const candidates = (facts.catalog.discovery?.kinds ?? [])
    .filter(({ apiVersion, group }) => apiVersion === stringAt(root, 'apiVersion') && isBuiltInGroup(group))
    .map(({ apiVersion, kind }) => {
      const fields = facts.catalog.schemaOf(apiVersion, kind)?.properties ?? {};
      const fit = root.entries.filter(({ key }) => key in fields).length;
      return { fit, manifest: { document, root, apiVersion, kind, partial } };
    });
  const best = Math.max(...candidates.map(({ fit }) => fit));
  const variants = candidates.filter(({ fit }) => fit === best).map(({ manifest }) => manifest);
  const problems = wrongInAll({ document, root }, variants, facts);
  // A fix is confirmed by checking its result as one kind.
  return problems.map((problem) => ({ ...problem, fixes: problem.fixes?.map((fix) => ({ ...fix, safe: false })) }));
}

function wrongInAll(
  { document, root }: Pick<Manifest, 'document' | 'root'>,
  variants: readonly (Manifest | undefined)[],
  facts: ManifestFacts,
): Problem[] {
  const bodies = variants.map((variant) => variant && checkBody(variant, facts));
  const [first = [], ...others] = bodies.filter((body) => body !== undefined);
  const agreed = others.map((body) => new Set(body.map(placeOf)));
  const common = first.filter((problem) => agreed.every((places) => places.has(placeOf(problem))));
  if (common.length === 0) return [];

  // Blocks that open before the last of apiVersion and kind hold the whole object.
  const head = Math.max(...['apiVersion', 'kind'].map((key) => entryOf(root, key)?.keySpan.start ?? 0));
  const blockAt = blocksOf(document);
  const isDecided = ({ span }: Problem): boolean => {
    const { start, versionGate } = blockAt(span.start);
    // Where one variant's schema is unknown, any branch may be meant for that one.
    return (bodies.includes(undefined) ? start : versionGate) < head;
  };
  return common.filter(isDecided);
}

/** The object once for each apiVersion and kind that a branch gives it. Undefined where an expression does. */
function variantsOf(manifest: Manifest): (Manifest | undefined)[] {
  const choices = (root: YamlMap, key: string): YamlMap[] =>
    root.entries
      .filter((entry) => entry.key === key)
      .slice(0, MAX_VARIANTS)
      .map((chosen) => ({ ...root, entries: root.entries.filter((entry) => entry.key !== key || entry === chosen) }));
  return choices(manifest.root, 'apiVersion')
    .flatMap((root) => choices(root, 'kind'))
    .map((root) => {
      const [apiVersion, kind] = [stringAt(root, 'apiVersion'), stringAt(root, 'kind')];
      return apiVersion && kind ? { ...manifest, root, apiVersion, kind } : undefined;
    });
}

function blocksOf({ text }: YamlDocument): (offset: number) => Block {
  const outside: Block = { start: -1, versionGate: -1 };
  const open: Block[] = [];
  const stretches: (Span & { readonly block: Block })[] = [];
  for (const { role, start, end } of findActions(text)) {
    if (role === 'output' || role === 'silent') continue;
    const around = open.at(-1) ?? outside;
    stretches.push({ start: stretches.at(-1)?.end ?? 0, end, block: around });
    if (role !== 'open') open.pop();
    // An `else` depends on the condition of its `if`, too.
    const versionGate = ASKS_FOR_VERSION.test(text.slice(start, end)) ? start : around.versionGate;
    if (role !== 'end') open.push({ start, versionGate });
  }
  return (offset) => stretches[firstEndingAfter(stretches, offset)]?.block ?? open.at(-1) ?? outside;
}
