// Which object of a cluster is made of each object that a file has.
import { groupBy } from '../../model/group-by';
import type { KubeObject } from '../../model/object';
import { isPartial, type SourceDocument } from '../../sources/plain/documents';
import { isForCluster, objectsOf, type WrittenObject } from '../../sources/plain/objects';
import { DEFAULT_NAMESPACE, DEFAULT_RELEASE, type Rendering } from '../../sources/render/rendering';
import { stringAt } from '../../yaml/tree';
import type { Judged } from '../check/renderings/judge';
import type { Subject } from '../why/walk/answer';

export interface ManifestObject {
  /** Its kind, namespace and name as they are written. It outlives moved lines, and any edit to the rest. */
  readonly key: string;
  readonly object: WrittenObject;
  readonly firstLine: number;
  readonly lastLine: number;
}

export interface Deployed extends Subject {
  readonly apiVersion: string;
  /** It names no namespace, and Argo CD or Flux may choose any. */
  readonly isNamespaceOpen?: boolean;
}

const EXPRESSION = /\{\{.*?\}\}/s;

/** Patches are left out: what they name may be renamed, or be many objects. */
export function manifestObjects(documents: readonly SourceDocument[]): ManifestObject[] {
  return documents
    .filter((document) => ['manifest', 'template'].includes(document.use.as) && !isPartial(document))
    .flatMap(({ placed }) =>
      objectsOf(placed)
        .filter((object) => (object.templated ? object.kind !== '' : isForCluster(object)))
        .map((object) => {
          const { start, end } = placed.locationOf(object.root.span).range;
          const key = JSON.stringify([object.apiVersion, object.kind, object.namespace, object.name]);
          return { key, object, firstLine: start.line, lastLine: end.line };
        }),
    );
}

/** By key, for a file that is applied as it stands. */
export function deployedAsWritten(objects: readonly ManifestObject[]): Map<string, Deployed> {
  return new Map(
    objects.flatMap(({ key, object }) => {
      const subject = object.templated ? undefined : subjectOf(object);
      return subject ? [[key, subject]] : [];
    }),
  );
}

/** By key. An object that is printed twice, or that cannot be told from another, is left out. */
export function deployedBy(
  { rendering, rendered }: Judged,
  uri: string,
  objects: readonly ManifestObject[],
): Map<string, Deployed> {
  const byKind = groupBy(objects, ({ object }) => [object.kind]);
  const own = rendered.objects.flatMap((printed) => {
    const place = byKind.has(printed.kind) ? printed.origin.locate(['kind']) : undefined;
    return place?.uri === uri ? [{ printed, line: place.range.start.line }] : [];
  });
  const printedByKind = groupBy(own, ({ printed }) => [printed.kind]);
  const pairs = own.flatMap(({ printed, line }) => {
    const candidates = byKind.get(printed.kind) ?? [];
    const written =
      rendering.renderer === 'kustomize'
        ? candidates.findLast(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine)
        : byName(candidates, printed, printedByKind.get(printed.kind)?.length === candidates.length);
    return written ? [{ written, printed }] : [];
  });
  const alike = groupBy(objects, ({ key }) => [key]);
  return new Map(
    [...groupBy(pairs, ({ written }) => [written.key])].flatMap(([key, [pair, another]]) => {
      const isSure = pair && !another && alike.get(key)?.length === 1;
      const subject = isSure ? subjectOf(pair.printed) : undefined;
      return subject ? [[key, placedBy(rendering, subject)]] : [];
    }),
  );
}

/** The one rendering that is known to be deployed, if its names can be trusted. */
export function soleRendering(renderings: readonly Rendering[]): Rendering | undefined {
  const [one, another] = renderings.filter((each) => each.renderer === 'kustomize' || each.certainty !== 'guessed');
  if (another) return undefined;
  // A release gets these two where its manifest does not give its own.
  const isOpen =
    one?.renderer === 'helm' &&
    (one.hasUnreadPatch === true || one.release === DEFAULT_RELEASE || one.namespace === DEFAULT_NAMESPACE);
  return isOpen ? undefined : one;
}

function subjectOf({ apiVersion, kind, root }: KubeObject): Deployed | undefined {
  const name = stringAt(root, 'metadata', 'name');
  const [namespace] = [stringAt(root, 'metadata', 'namespace')].filter(Boolean);
  return name ? { apiVersion, kind, namespace, name } : undefined;
}

function placedBy(rendering: Rendering, subject: Deployed): Deployed {
  if (subject.namespace) return subject;
  if (rendering.renderer === 'helm') return { ...subject, namespace: rendering.namespace };
  return rendering.declaredIn === undefined ? subject : { ...subject, isNamespaceOpen: true };
}

/**
 * Helm says only which template printed an object, so the text around the expressions of a name has to tell the rest.
 * `web-headless` fits both `{{ x }}` and `{{ x }}-headless`. The closer fit counts only if each of them `isPrinted`.
 */
function byName(
  candidates: readonly ManifestObject[],
  { name = '' }: KubeObject,
  isPrinted: boolean,
): ManifestObject | undefined {
  const [best, next] = candidates
    .map((written) => ({ written, parts: (written.object.name ?? '').replace(/["']/g, '').split(EXPRESSION) }))
    .filter(({ parts }) => (parts.length === 1 ? parts[0] === name : parts.every((part) => name.includes(part))))
    .map(({ written, parts }) => ({ written, fit: parts.join('').length }))
    .sort((a, b) => b.fit - a.fit);
  return !next || (isPrinted && best && best.fit > next.fit) ? best?.written : undefined;
}
