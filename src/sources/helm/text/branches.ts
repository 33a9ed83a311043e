import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { Change } from '../../../model/change';
import { type KubeObject, withRoot } from '../../../model/object';
import type { FileEdit } from '../../../model/origin';
import { doubtful, type Problem, withoutSafeFixes } from '../../../model/rule';
import type { Catalog } from '../../../model/target/target';
import type { Span } from '../../../yaml/text';
import { nodeAt, type YamlEntry, type YamlMap } from '../../../yaml/tree';
import { isForCluster, type WrittenObject } from '../../plain/objects';
import { TextOrigin } from '../../plain/text-origin';
import { placeOf, type WrittenProblem, writtenProblems } from '../../plain/written-problem';
import { type Block, blocksOf } from './blocks';

/** A document that writes its apiVersion and kind more often than this is not checked. */
const MAX_CHOICES = 16;

export interface BranchRules {
  /** Of the apiVersion and kind. */
  type(object: KubeObject): readonly Problem[];
  /** Of the rest. Undefined where the kind's schema is unknown. */
  body(object: KubeObject): readonly Problem[] | undefined;
}

/** One apiVersion and kind that a template may render. */
interface Variant {
  /** Absent where an expression decides either. */
  readonly object?: WrittenObject;
  /** The blocks that write another apiVersion or kind, and so are not rendered with this one. */
  readonly otherBranches: readonly Span[];
  /** Where the later of the two is written. Blocks that open before it hold the whole object. */
  readonly head: number;
}

/** A template with a branch for each apiVersion keeps the old one for old clusters, so neither is changed. */
class BranchOrigin extends TextOrigin {
  override edit(changes: readonly Change[]): FileEdit[] | undefined {
    return changes.some(({ path }) => path[0] === 'apiVersion') ? undefined : super.edit(changes);
  }
}

/**
 * A template may choose its apiVersion and kind by branches, and may write fields for other versions. Only what is
 * wrong whichever way the branches go is an error.
 */
export function acrossBranches(template: WrittenObject, rules: BranchRules): WrittenProblem[] {
  const blockAt = blocksOf(template.origin.placed.document.text);
  const variants = variantsOf(template, blockAt);
  const types = variants.flatMap(({ object }) => (object ? writtenProblems(object, rules.type(object)) : []));
  return [...types, ...wrongInAll(variants, blockAt, rules)];
}

/** For a template whose apiVersion or kind is an expression: what is wrong as each built-in kind that it could be. */
export function acrossKinds(template: WrittenObject, catalog: Catalog, rules: BranchRules): WrittenProblem[] {
  const { root, origin } = template;
  const written = root.entries.filter(({ key }) => key === 'apiVersion' || key === 'kind');
  const literal = (['apiVersion', 'kind'] as const).find((key) => template[key]);
  if (!literal || written.length !== 2 || !written.some(({ value }) => value.type === 'unknown')) return [];

  const candidates = (catalog.discovery?.kinds ?? [])
    .filter((served) => served[literal] === template[literal] && isBuiltInGroup(served.group))
    .map(({ apiVersion, kind }) => {
      const fields = catalog.schemaOf(apiVersion, kind)?.properties ?? {};
      return { fit: root.entries.filter(({ key }) => key in fields).length, object: { ...template, apiVersion, kind } };
    });
  const best = Math.max(...candidates.map(({ fit }) => fit));
  const head = headOf(written);
  const variants = candidates
    .filter(({ fit }) => fit === best)
    .map(({ object }) => ({ object, otherBranches: [], head }));
  const problems = wrongInAll(variants, blocksOf(origin.placed.document.text), rules);
  // The expression may give a version that this cluster does not serve.
  if (nodeAt(root, 'apiVersion')?.type === 'unknown') return problems.filter(isMisspelling).map(doubtful);
  // To confirm that a fix is safe, its result must be checked as one kind.
  return problems.map(withoutSafeFixes);
}

function wrongInAll(
  variants: readonly Variant[],
  blockAt: (offset: number) => Block,
  rules: BranchRules,
): WrittenProblem[] {
  const checked = variants.map((variant) => {
    const found = variant.object && rules.body(variant.object);
    const problems = variant.object && found && writtenProblems(variant.object, found);
    return { ...variant, problems, places: problems && new Set(problems.map(placeOf)) };
  });
  return checked.flatMap((variant) =>
    (variant.problems ?? []).flatMap((problem) => {
      const rendering = checked.filter(
        ({ otherBranches }) => !otherBranches.some((other) => holds(other, problem.span)),
      );
      const isFirst = rendering.find(({ places }) => places) === variant;
      if (!isFirst || rendering.some(({ places }) => places?.has(placeOf(problem)) === false)) return [];
      const { start, versionGate } = blockAt(problem.span.start);
      // Where one variant's schema is unknown, any branch may be meant for that one.
      const gate = rendering.every(({ places }) => places) ? versionGate : start;
      if (gate < Math.max(...rendering.map(({ head }) => head))) return problem;
      return isMisspelling(problem) ? doubtful(problem) : [];
    }),
  );
}

/** A key that is a letter or two from a field is no field of another version. One that differs only in case may be. */
function isMisspelling({ code, fixes, object, span }: WrittenProblem): boolean {
  const [change] = code === 'unknown-field' ? (fixes?.[0]?.changes ?? []) : [];
  const key = object.origin.textOf(span).replace(/["']/g, '');
  return change?.op === 'rename' && change.key.toLowerCase() !== key.toLowerCase();
}

/** The object once for each apiVersion and kind that can be rendered together, without the other branches' keys. */
function variantsOf(template: WrittenObject, blockAt: (offset: number) => Block): Variant[] {
  const { entries } = template.root;
  const choicesOf = (key: string): YamlEntry[] => entries.filter((entry) => entry.key === key);
  const branchesAgainst = (chosen: YamlEntry): Span[] =>
    choicesOf(chosen.key)
      .map(({ keySpan }) => blockAt(keySpan.start))
      .filter((block) => !holds(block, chosen.keySpan));
  const [apiVersions, kinds] = [choicesOf('apiVersion'), choicesOf('kind')];
  if (apiVersions.length + kinds.length > MAX_CHOICES) return [];
  const pairs = apiVersions.flatMap((apiVersion) => kinds.map((kind) => [apiVersion, kind]));
  const VariantOrigin = apiVersions.length > 1 ? BranchOrigin : TextOrigin;

  return pairs.flatMap((pair): Variant[] => {
    const otherBranches = pair.flatMap(branchesAgainst);
    const isRendered = (entry: YamlEntry): boolean =>
      pair.every((chosen) => chosen === entry || chosen.key !== entry.key) &&
      !otherBranches.some((other) => holds(other, entry.keySpan));
    if (!pair.every(isRendered)) return [];
    const root: YamlMap = { ...template.root, entries: entries.filter(isRendered) };
    const object = withRoot({ ...template, origin: new VariantOrigin(template.origin.placed, root) }, root);
    return [{ object: isForCluster(object) ? object : undefined, otherBranches, head: headOf(pair) }];
  });
}

function headOf(entries: readonly YamlEntry[]): number {
  return Math.max(...entries.map(({ keySpan }) => keySpan.start));
}

function holds(outer: Span, { start }: Span): boolean {
  return outer.start <= start && start < outer.end;
}
