import { apiPath, type Connection } from '../../cluster/client/connection';
import { unlessRefused } from '../../cluster/errors';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { referenceOf } from '../../diagnostics/health/objects/fields';
import { StoreGroup } from '../../model/store';
import type { ServedKind } from '../../model/target/discovery';
import type { JsonObject } from '../../model/target/json';
import { readDocuments, type SourceFile } from '../../sources/plain/documents';
import type { Workspace } from '../../sources/workspace';
import type { RenderJob } from '../check/renderings/render-job';
import type { Subject } from '../why/walk/answer';
import { findKind, listableKinds } from '../why/walk/kinds';
import { type Deployed, deployedAsWritten, deployedBy, manifestObjects, soleRendering } from './deployed';

interface Dependencies {
  readonly connection: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly renderings: RenderJob;
}

export interface SubjectList {
  readonly subjects: readonly Subject[];
  /** Why there may be more, in a few words. */
  readonly gap?: string;
}

const MAX_LISTED = 2000;
/** Of pairs of a kind and a namespace. Each costs a request. */
const MAX_NAME_LISTS = 10;

/** Finds the objects that `why` can be asked about: those of a file, and those of a cluster. */
export class SubjectJob {
  constructor(private readonly deps: Dependencies) {}

  /** By the keys of the file's objects, in their order. One that is not certain is left out. */
  async ofFile(source: SourceFile): Promise<Map<string, Subject>> {
    const { catalog, connection } = this.deps;
    const [deployed, discovery] = await Promise.all([this.deployed(source), catalog.ready()]);
    return new Map(
      [...deployed].flatMap(([key, { isNamespaceOpen, ...subject }]) => {
        const isNamespaced = findKind(discovery, subject)?.namespaced ?? true;
        const namespace = isNamespaced ? (subject.namespace ?? connection.namespace) : undefined;
        return isNamespaced && isNamespaceOpen ? [] : [[key, { ...subject, namespace }]];
      }),
    );
  }

  /** Those that do not exist, as far as a few lists of names show it. */
  async absentAmong(subjects: readonly Subject[]): Promise<Set<Subject>> {
    const { catalog } = this.deps;
    // The names that are held may be from before the last `kubectl apply`.
    await catalog.refresh();
    await catalog.stores.settled();
    const discovery = await catalog.ready();
    const listOf = ({ apiVersion, kind, namespace }: Subject): string => JSON.stringify([apiVersion, kind, namespace]);
    const lists = [...new Set(subjects.map(listOf))].slice(0, MAX_NAME_LISTS);
    const isAbsent = (subject: Subject): boolean => {
      const served = findKind(discovery, subject);
      if (!served) return true;
      const names = lists.includes(listOf(subject)) ? catalog.held?.namesOf(served, subject.namespace) : undefined;
      return names?.has(subject.name) === false;
    };
    return StoreGroup.untilLoaded([catalog.stores], () => new Set(subjects.filter(isAbsent)));
  }

  /** Without Secrets, since even their metadata can hold their values. */
  async kinds(): Promise<ServedKind[]> {
    return listableKinds(await this.deps.catalog.ready()).filter((served) => !isSecret(served));
  }

  /** In all namespaces or, where that is refused, in the context's. */
  async ofKind({ apiVersion, kind }: Pick<Subject, 'apiVersion' | 'kind'>): Promise<SubjectList> {
    const served = (await this.kinds()).find((one) => one.apiVersion === apiVersion && one.kind === kind);
    if (!served) return { subjects: [], gap: 'They cannot be listed' };
    const all = await unlessRefused(this.list(served, undefined));
    if (all) return all;
    const { namespace } = this.deps.connection;
    const own = served.namespaced ? await unlessRefused(this.list(served, namespace)) : undefined;
    return own
      ? { gap: `Only namespace ${namespace} is listed`, ...own }
      : { subjects: [], gap: 'You may not list them' };
  }

  private async list({ apiVersion, kind, resource }: ServedKind, scope: string | undefined): Promise<SubjectList> {
    const path = apiPath({ apiVersion, resource, namespace: scope });
    const subjects: Subject[] = [];
    for await (const page of this.deps.connection.list<JsonObject>(path, { metadataOnly: true })) {
      subjects.push(...page.map((object) => ({ ...referenceOf(object), apiVersion, kind })));
      if (subjects.length > MAX_LISTED)
        return { subjects: subjects.slice(0, MAX_LISTED), gap: `Only the first ${MAX_LISTED} are listed` };
    }
    return { subjects };
  }

  private async deployed(source: SourceFile): Promise<Map<string, Deployed>> {
    const { workspace, renderings } = this.deps;
    const { uri } = source;
    await workspace.catchUp();
    const [use, all] = await Promise.all([workspace.readUse(uri), workspace.findRenderings(uri)]);
    const objects = manifestObjects(readDocuments({ ...source, file: workspace.nameOf(uri) }, use).documents);
    // A HelmRelease or an Application is no part of what it deploys, and helm leaves crds/ as it is.
    const makers = all.filter(
      ({ renderer, declaredIn }) => declaredIn !== uri && (renderer === 'kustomize' || use.as === 'template'),
    );
    if (makers.length === 0 && use.as !== 'template') return deployedAsWritten(objects);
    const rendering = workspace.mayRender && objects.length > 0 ? soleRendering(makers) : undefined;
    if (!rendering) return new Map();
    const found = deployedBy(await renderings.current(rendering), uri, objects);
    return new Map(objects.flatMap(({ key }) => [found.get(key) ?? []].flat().map((subject) => [key, subject])));
  }
}

export function isSecret({ apiVersion, kind }: Pick<Subject, 'apiVersion' | 'kind'>): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}
