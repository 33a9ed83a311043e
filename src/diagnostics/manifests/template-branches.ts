import { isBuiltInGroup } from '../../model/built-in-groups';
import type { Manifest, Problem } from '../../model/rule';
import type { Target } from '../../model/target';
import type { Span } from '../../yaml/text';
import { nodeAt, stringAt, type YamlDocument, type YamlEntry, type YamlMap } from '../../yaml/tree';
import { checkBody, checkType, doubtful, placeOf } from './check-object';
import { isClusterType } from './manifest';
import { type Block, blocksOf } from './template-blocks';

/** A document that writes its apiVersion and kind more often than this is not checked. */
const MAX_CHOICES = 16;

/** One apiVersion and kind that a template may render. */
interface Variant {
  /** Absent where an expression decides either. */
  readonly manifest?: Manifest;
  /** The blocks that write another apiVersion or kind, and so are not rendered with this one. */
  readonly rivals: readonly Span[];
  /** Where the later of the two is written. Blocks that open before it hold the whole object. */
  readonly head: number;
}

/**
 * Checks a template, which may choose its apiVersion and kind by branches, and may write fields for other versions.
 * Only what is wrong whichever way the branches go is an error.
 */
export function checkTemplate(manifest: Manifest, target: Target): readonly Problem[] {
  const blockAt = blocksOf(manifest.document.text);
  const variants = variantsOf(manifest, blockAt);
  const types = variants.flatMap((variant) => (variant.manifest ? checkType(variant.manifest, target) : []));
  return [...types, ...wrongInAll(variants, blockAt, target)];
}

/** Checks a template whose apiVersion or kind is an expression, against each built-in kind that it could be. */
export function checkComputedType(document: YamlDocument, partial: boolean, target: Target): Problem[] {
  const { root, text } = document;
  if (root?.type !== 'map') return [];
  const written = root.entries.filter(({ key }) => key === 'apiVersion' || key === 'kind');
  const literal = (['apiVersion', 'kind'] as const).find((key) => stringAt(root, key));
  if (!literal || written.length !== 2 || !written.some(({ value }) => value.type === 'unknown')) return [];

  const candidates = (target.discovery?.kinds ?? [])
    .filter((served) => served[literal] === stringAt(root, literal) && isBuiltInGroup(served.group))
    .map(({ apiVersion, kind }) => {
      const fields = target.schemaOf(apiVersion, kind)?.properties ?? {};
      const fit = root.entries.filter(({ key }) => key in fields).length;
      return { fit, manifest: { document, root, apiVersion, kind, partial } };
    });
  const best = Math.max(...candidates.map(({ fit }) => fit));
  const head = headOf(written);
  const variants = candidates.filter(({ fit }) => fit === best).map(({ manifest }) => ({ manifest, rivals: [], head }));
  const problems = wrongInAll(variants, blocksOf(text), target);
  // The expression may give a version that this cluster does not serve.
  if (nodeAt(root, 'apiVersion')?.type === 'unknown') return problems.filter((one) => isSlip(one, text)).map(doubtful);
  // A fix is confirmed by checking its result as one kind.
  return problems.map((problem) => ({ ...problem, fixes: problem.fixes?.map((fix) => ({ ...fix, safe: false })) }));
}

function wrongInAll(variants: readonly Variant[], blockAt: (offset: number) => Block, target: Target): Problem[] {
  const checked = variants.map((variant) => {
    const problems = variant.manifest && checkBody(variant.manifest, target);
    return { ...variant, problems, places: problems && new Set(problems.map(placeOf)) };
  });
  return checked.flatMap((variant) =>
    (variant.problems ?? []).flatMap((problem) => {
      const judges = checked.filter(({ rivals }) => !rivals.some((rival) => holds(rival, problem.span)));
      const isFirst = judges.find(({ places }) => places) === variant;
      if (!isFirst || judges.some(({ places }) => places?.has(placeOf(problem)) === false)) return [];
      const { start, versionGate } = blockAt(problem.span.start);
      // Where one variant's schema is unknown, any branch may be meant for that one.
      const gate = judges.every(({ places }) => places) ? versionGate : start;
      if (gate < Math.max(...judges.map(({ head }) => head))) return problem;
      return isSlip(problem, variant.manifest?.document.text ?? '') ? doubtful(problem) : [];
    }),
  );
}

/** A key that is a letter or two from a field is hardly one of another version. One in other capitals may be. */
function isSlip({ code, span, fixes }: Problem, text: string): boolean {
  const [rename, ...others] = code === 'unknown-field' ? (fixes?.[0]?.edits ?? []) : [];
  if (rename?.start !== span.start || others.length > 0) return false;
  return rename.text.toLowerCase() !== text.slice(span.start, span.end).toLowerCase();
}

/** The object once for each apiVersion and kind that can be rendered together, without the other branches' keys. */
function variantsOf(manifest: Manifest, blockAt: (offset: number) => Block): Variant[] {
  const { entries } = manifest.root;
  const choicesOf = (key: string): YamlEntry[] => entries.filter((entry) => entry.key === key);
  const rivalsOf = (chosen: YamlEntry): Span[] =>
    choicesOf(chosen.key)
      .map(({ keySpan }) => blockAt(keySpan.start))
      .filter((block) => !holds(block, chosen.keySpan));
  if (entries.filter(({ key }) => key === 'apiVersion' || key === 'kind').length > MAX_CHOICES) return [];
  const pairs = choicesOf('apiVersion').flatMap((apiVersion) => choicesOf('kind').map((kind) => [apiVersion, kind]));

  return pairs.flatMap((pair): Variant[] => {
    const rivals = pair.flatMap(rivalsOf);
    const isRendered = (entry: YamlEntry): boolean =>
      pair.every((chosen) => chosen === entry || chosen.key !== entry.key) &&
      !rivals.some((rival) => holds(rival, entry.keySpan));
    if (!pair.every(isRendered)) return [];
    const root: YamlMap = { ...manifest.root, entries: entries.filter(isRendered) };
    const [apiVersion, kind] = [stringAt(root, 'apiVersion'), stringAt(root, 'kind')];
    const isObject = apiVersion && kind && isClusterType(apiVersion, kind, nodeAt(root, 'metadata') !== undefined);
    return [{ manifest: isObject ? { ...manifest, root, apiVersion, kind } : undefined, rivals, head: headOf(pair) }];
  });
}

function headOf(entries: readonly YamlEntry[]): number {
  return Math.max(...entries.map(({ keySpan }) => keySpan.start));
}

function holds(outer: Span, { start }: Span): boolean {
  return outer.start <= start && start < outer.end;
}
