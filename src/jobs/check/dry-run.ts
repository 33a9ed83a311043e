import type { Connection } from '../../cluster/client/connection';
import { type DryRunObject, sendDryRun } from '../../cluster/objects/dry-run';
import { type DocumentContext, isPartial, type ObjectProblem, referenceTo } from '../../diagnostics/manifests/check';
import { withoutIgnored } from '../../diagnostics/manifests/comments';
import { findingsOf } from '../../diagnostics/manifests/findings';
import { isEncrypted, manifestsOf } from '../../diagnostics/manifests/manifest';
import { explainRejection } from '../../diagnostics/manifests/rejection';
import { type Discovery, servedKind } from '../../model/discovery';
import type { Finding } from '../../model/finding';
import type { Manifest } from '../../model/rule';
import type { YamlDocument, YamlFile } from '../../yaml/tree';
import { isKnown, valueOf } from '../../yaml/value';

export type PlacedDocument = YamlFile['documents'][number] & { readonly context: DocumentContext };

/** The server's own answer on each object that would be sent as it is written. */
export async function dryRunDocuments(
  documents: readonly PlacedDocument[],
  { uri, connection, discovery }: { uri: string; connection: Connection; discovery: Discovery },
): Promise<Finding[]> {
  const names = documents.flatMap(({ document }) =>
    manifestsOf(document).flatMap((one) => referenceTo(one).name ?? []),
  );
  const file = { context: connection.context, created: new Set(names) };

  const ask = async (manifest: Manifest): Promise<ObjectProblem[]> => {
    const served = servedKind(discovery, manifest.apiVersion, manifest.kind);
    // A review or a binding cannot be listed. It is an action, which need not heed a dry run.
    if (!served?.verbs.includes('list') || !served.verbs.includes('create') || !isKnown(manifest.root)) return [];
    const rejection = await sendDryRun(connection, served, valueOf(manifest.root) as DryRunObject);
    const problems = rejection ? explainRejection(manifest, rejection, file) : [];
    return problems.map((problem) => ({ ...problem, object: referenceTo(manifest) }));
  };
  const findings = await Promise.all(
    documents.map(async (placed) => {
      const manifests = isSentAsWritten(placed.document, placed.context) ? manifestsOf(placed.document) : [];
      const problems = (await Promise.all(manifests.map(ask))).flat();
      return findingsOf(withoutIgnored(placed.document.text, problems), placed, uri);
    }),
  );
  return findings.flat();
}

function isSentAsWritten(document: YamlDocument, context: DocumentContext): boolean {
  const { use, supplied } = context.role;
  const isRewritten = use !== 'manifest' || document.templated || (supplied?.added.size ?? 0) > 0;
  return !isRewritten && document.errors.length === 0 && !isEncrypted(document) && !isPartial(document, context);
}
