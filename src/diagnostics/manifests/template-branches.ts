import { findActions } from '../../yaml/template-actions';
import { firstEndingAfter, type Span } from '../../yaml/text';
import { entryOf, stringAt, type YamlDocument, type YamlMap } from '../../yaml/tree';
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
  const bodies = variants.map((variant) => variant && checkBody(variant, facts));
  const [first = [], ...others] = bodies.filter((body) => body !== undefined);
  const agreed = others.map((body) => new Set(body.map(placeOf)));
  const common = first.filter((problem) => agreed.every((places) => places.has(placeOf(problem))));
  const types = variants.flatMap((variant) => (variant ? checkType(variant, facts) : []));
  if (common.length === 0) return types;

  // Blocks that open before the last of apiVersion and kind hold the whole object.
  const head = Math.max(...['apiVersion', 'kind'].map((key) => entryOf(manifest.root, key)?.keySpan.start ?? 0));
  const blockAt = blocksOf(manifest.document);
  const isDecided = ({ span }: Problem): boolean => {
    const { start, versionGate } = blockAt(span.start);
    // Where one variant's schema is unknown, any branch may be meant for that one.
    return (bodies.includes(undefined) ? start : versionGate) < head;
  };
  return [...types, ...common.filter(isDecided)];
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
