// Which of a file's objects reach the server as they are written, and why the others do not.
import type { KubeObject } from '../../../model/object';
import { CHART_FILE } from '../../../sources/helm/charts';
import { isPartial, isSentAsWritten, type SourceDocument } from '../../../sources/plain/documents';
import { isEncrypted, isForCluster, objectsOf, type WrittenObject } from '../../../sources/plain/objects';
import type { Rendering } from '../../../sources/render/rendering';
import type { Workspace } from '../../../sources/workspace';
import { entryOf, nodeAt, stringAt } from '../../../yaml/tree';
import type { Judged } from '../renderings/judge';
import type { Reason, Skipped } from './skipped';

interface WrittenObjects {
  readonly sent: readonly KubeObject[];
  readonly skipped: readonly Skipped[];
  /** The release that installs them, where they lie in a chart's `crds/`. */
  readonly rendering?: Rendering;
}

export async function writtenObjects(
  uri: string,
  documents: readonly SourceDocument[],
  { renderings }: { readonly renderings: readonly Judged[] },
  workspace: Workspace,
): Promise<WrittenObjects> {
  const built = renderings.filter(
    ({ rendering, rendered }) => rendered.outcome === 'rendered' && rendering.declaredIn !== uri,
  );
  // What kustomize builds is sent in the file's place.
  if (built.some(({ rendering }) => rendering.renderer === 'kustomize')) return { sent: [], skipped: [] };
  const deployed = documents.filter(({ use }) => use.as !== 'input' && use.as !== 'kustomization');
  const left = deployed.filter((one) => !isSentAsWritten(one));
  const reasonFor = (document: SourceDocument, object: WrittenObject): Reason | undefined =>
    built.length > 0 && document.use.as === 'template' ? whyNotPrinted(uri, object, built) : whyNotSent(document);
  const [, chart] = /^(.*)\/crds\//.exec(uri) ?? [];
  const releases = chart ? await workspace.findRenderings(`${chart}/${CHART_FILE}`) : [];
  return {
    sent: deployed.filter(isSentAsWritten).flatMap(({ placed }) => objectsOf(placed).filter(isForCluster)),
    skipped: left.flatMap((document) =>
      objectsOf(document.placed)
        .filter((object) => isForCluster(object) || (object.templated && entryOf(object.root, 'kind')))
        .flatMap((subject) => {
          const reason = reasonFor(document, subject);
          return reason ? { reason, subject } : [];
        }),
    ),
    rendering: releases.find(({ renderer }) => renderer === 'helm'),
  };
}

/** Undefined for a template's object that is sent as part of a rendering. It is known by its kind and its name. */
function whyNotPrinted(uri: string, { root, origin }: WrittenObject, built: readonly Judged[]): Reason | undefined {
  const hooks = stringAt(root, 'metadata', 'annotations', 'helm.sh/hook') ?? '';
  if (/\btest(?!-failure)\b/.test(hooks)) return 'testHook';
  const { text } = origin.placed.document;
  const lines = [entryOf(root, 'kind'), entryOf(nodeAt(root, 'metadata'), 'name')].flatMap((entry) => {
    if (!entry) return [];
    const [line = ''] = text.slice(text.lastIndexOf('\n', entry.keySpan.start) + 1).split(/\r?\n/, 1);
    return line;
  });
  return built.some(({ rendered }) => lines.every((line) => rendered.covers(uri, line))) ? undefined : 'switchedOff';
}

function whyNotSent(source: SourceDocument): Reason {
  const { document } = source.placed;
  if (source.use.as === 'template' || document.templated) return 'unrendered';
  if (document.errors.length > 0) return 'syntax';
  if (isEncrypted(document)) return 'encrypted';
  if (source.use.unlisted) return 'unlisted';
  return isPartial(source) ? 'patch' : 'unrendered';
}
