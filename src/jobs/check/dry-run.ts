import { Connection } from '../../cluster/client/connection';
import { type DryRunObject, sendDryRun } from '../../cluster/objects/dry-run';
import { explainRejection } from '../../diagnostics/manifests/rejection';
import { type Discovery, servedKind } from '../../model/target/discovery';
import type { Finding } from '../../model/finding';
import { withUniqueIds } from '../../model/id';
import type { KubeObject } from '../../model/object';
import { findingOf } from '../../model/placing';
import { withoutIgnored } from '../../sources/plain/comments';
import { isSentAsWritten, type SourceDocument } from '../../sources/plain/documents';
import { isForCluster, objectsOf } from '../../sources/plain/objects';
import { isKnown, valueOf } from '../../yaml/value';

/** The server's own answer on each object that would be sent as it is written. */
export async function dryRunDocuments(
  documents: readonly SourceDocument[],
  connection: Connection,
  discovery: Discovery,
): Promise<Finding[]> {
  const objects = documents.map(({ placed }) => objectsOf(placed).filter(isForCluster));
  const around = { context: connection.context, install: { objects: objects.flat() } };

  const ask = async (object: KubeObject): Promise<Finding[]> => {
    const served = servedKind(discovery, object.apiVersion, object.kind);
    // A review or a binding cannot be listed. It is an action, which need not heed a dry run.
    if (!served?.verbs.includes('list') || !served.verbs.includes('create') || !isKnown(object.root)) return [];
    const rejection = await sendDryRun(connection, served, valueOf(object.root) as DryRunObject);
    return (rejection ? explainRejection(object, rejection, around) : []).map((problem) => findingOf(object, problem));
  };
  const findings = await Promise.all(
    documents.map(async (source, index) => {
      const sent = isSentAsWritten(source) ? (objects[index] ?? []) : [];
      return withoutIgnored(source.placed, (await Promise.all(sent.map(ask))).flat());
    }),
  );
  return withUniqueIds(findings.flat());
}
