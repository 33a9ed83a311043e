// Which of a file's objects reach the server as they are written, and why the others do not.
import type { KubeObject } from '../../../model/object';
import { CHART_FILE } from '../../../sources/helm/charts';
import { isPartial, isSentAsWritten, type SourceDocument } from '../../../sources/plain/documents';
import { isEncrypted, isForCluster, objectsOf } from '../../../sources/plain/objects';
import type { Rendering } from '../../../sources/render/rendering';
import type { Workspace } from '../../../sources/workspace';
import { entryOf } from '../../../yaml/tree';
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
  const built = renderings.flatMap(({ rendering, rendered }) =>
    rendered.outcome === 'rendered' && rendering.declaredIn !== uri ? rendering : [],
  );
  // What kustomize builds is sent in the file's place.
  if (built.some(({ renderer }) => renderer === 'kustomize')) return { sent: [], skipped: [] };
  const deployed = documents.filter(({ use }) => use.as !== 'input' && use.as !== 'kustomization');
  const left = deployed.filter((one) => !isSentAsWritten(one) && !(built.length > 0 && one.use.as === 'template'));
  const [, chart] = /^(.*)\/crds\//.exec(uri) ?? [];
  const releases = chart ? await workspace.findRenderings(`${chart}/${CHART_FILE}`) : [];
  return {
    sent: deployed.filter(isSentAsWritten).flatMap(({ placed }) => objectsOf(placed).filter(isForCluster)),
    skipped: left.flatMap((document) =>
      objectsOf(document.placed)
        .filter((object) => isForCluster(object) || (object.templated && entryOf(object.root, 'kind')))
        .map((subject) => ({ reason: whyNotSent(document), subject })),
    ),
    rendering: releases.find(({ renderer }) => renderer === 'helm'),
  };
}

function whyNotSent(source: SourceDocument): Reason {
  const { document } = source.placed;
  if (source.use.as === 'template' || document.templated) return 'unrendered';
  if (document.errors.length > 0) return 'syntax';
  if (isEncrypted(document)) return 'encrypted';
  return isPartial(source) ? 'patch' : 'unrendered';
}
