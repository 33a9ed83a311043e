import pLimit from 'p-limit';
import type { Connection } from '../../cluster/client/connection';
import { ConnectionError } from '../../cluster/errors';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import type { ObjectState } from '../../diagnostics/health/objects/chain';
import { isTrouble, type Trail } from '../../diagnostics/health/objects/trail';
import { objectKey } from '../../diagnostics/health/pods/pod';
import { flatten } from '../../diagnostics/health/symptoms';
import { closestSpelling } from '../../diagnostics/text/spelling';
import { ExpectedError } from '../../model/errors';
import { worstFirst } from '../../model/finding';
import { idOf } from '../../model/id';
import type { ServedKind } from '../../model/target/discovery';
import type { JsonObject } from '../../model/target/json';
import type { Workspace } from '../../sources/workspace';
import type { LogJob } from '../logs/log-job';
import type { Answer, Subject, Survey } from './walk/answer';
import { ControllerSearch } from './controller/controller-search';
import { findKind, unknownKind } from './walk/kinds';
import { LiveReader, Unread } from './walk/live-reader';
import { withSource } from './source-links';
import { listSubjects } from './walk/survey';
import { ownStatus, walkFrom } from './walk/walker';

export interface WhyDependencies {
  readonly connection: Connection;
  readonly catalog: TargetCatalog;
  readonly workspace: Workspace;
  readonly logs: LogJob;
}

interface Options {
  readonly signal?: AbortSignal;
}

const OBJECTS_AT_ONCE = 16;

/** Follows an object to the cause of its trouble. A call rejects with an ExpectedError if the cluster is away. */
export class WhyJob {
  constructor(private readonly deps: WhyDependencies) {}

  /** Also rejects if the cluster has no such kind. An object that is missing, or may not be read, has an answer. */
  async explain(subject: Subject, { signal }: Options = {}): Promise<Answer> {
    const reader = await this.open(signal);
    const { served, namespace, found } = await this.find(reader, subject);
    const object = { kind: served.kind, namespace, name: subject.name };
    if (found instanceof Unread) {
      const chain = [{ object, depth: 0, health: 'unknown', state: 'not read' } as const];
      return { health: 'unknown', chain, findings: [], omissions: [found.omission], isUnread: true };
    }
    if (found !== 'absent') return this.answerOf(await this.walker(reader)(found));

    const meant = closestSpelling(subject.name, await reader.names(served, namespace));
    const place = namespace ? `namespace ${namespace} of ${reader.connection.context}` : reader.connection.context;
    const message = `There is no ${served.kind} ${subject.name} in ${place}.${meant ? ` Did you mean ${meant}?` : ''}`;
    return {
      health: 'missing',
      chain: [{ object, depth: 0, health: 'missing', state: 'not found' }],
      findings: [{ id: idOf(object), code: 'object-not-found', severity: 'error', state: 'active', message, object }],
      omissions: [],
    };
  }

  /** Everything in the namespace or, without one, in the cluster. */
  async survey(namespace: string | undefined, { signal }: Options = {}): Promise<Survey> {
    const reader = await this.open(signal);
    const { objects, omissions } = await listSubjects(reader, namespace);
    const namespaces = reader.kind({ group: '', kind: 'Namespace' });
    if (
      namespace &&
      namespaces &&
      objects.length === 0 &&
      (await reader.get(namespaces, undefined, namespace)) === 'absent'
    ) {
      throw new ExpectedError(`There is no namespace ${namespace} in ${reader.connection.context}.`);
    }
    const trails = await pLimit(OBJECTS_AT_ONCE).map(objects, this.walker(reader));
    const troubled = trails.filter(({ findings }) => findings.some(isTrouble));
    return {
      answers: await Promise.all(topmost(troubled).map((trail) => this.answerOf(trail))),
      objects: objects.length,
      omissions: [...new Set([...omissions, ...trails.flatMap((trail) => trail.omissions)])],
    };
  }

  /** What the object says of itself, for one request. Undefined if it does not exist. */
  async stateOf(subject: Subject): Promise<ObjectState | undefined> {
    const { served, found } = await this.find(await this.open(), subject);
    if (found === 'absent') return undefined;
    if (found instanceof Unread)
      return { health: 'unknown', state: found.failure === undefined ? 'forbidden' : 'not read' };
    const { health, state } = ownStatus(served, found, Date.now());
    return { health, state };
  }

  private async open(signal = new AbortController().signal): Promise<LiveReader> {
    const { connection, catalog } = this.deps;
    const discovery = await catalog.ready();
    const problem = connection.failure?.finding ?? catalog.problem;
    // What a cache or the bundled catalog lacks may well be served.
    if (problem && discovery.basis.source !== 'live') throw new ConnectionError(problem);
    return new LiveReader(connection, discovery, signal);
  }

  private async find(
    reader: LiveReader,
    subject: Subject,
  ): Promise<{ served: ServedKind; namespace?: string; found: JsonObject | 'absent' | Unread }> {
    const served = findKind(reader.discovery, subject);
    if (!served) throw unknownKind(reader.discovery, subject);
    const namespace = served.namespaced ? (subject.namespace ?? reader.connection.namespace) : undefined;
    return { served, namespace, found: await reader.get(served, namespace, subject.name) };
  }

  private walker(reader: LiveReader): (object: JsonObject) => Promise<Trail> {
    const search = new ControllerSearch(this.deps);
    const controllerOf = async (served: ServedKind, object: JsonObject): Promise<Trail> => {
      const report = await search.of(served, object, reader.signal);
      // What is wrong with the controller's pods is put right in the manifest of its workload.
      const holders = report.chain.flatMap((link) => (link.depth === 0 && link.object.namespace ? link.object : []));
      return { ...report, findings: report.findings.map((finding) => ({ ...finding, holders })) };
    };
    const tools = { reader, catalog: this.deps.catalog, logs: this.deps.logs, now: Date.now(), controllerOf };
    return (object) => walkFrom(tools, object);
  }

  private async answerOf({ chain, findings, omissions }: Trail): Promise<Answer> {
    const placed = await Promise.all(
      findings.toSorted(worstFirst).map((finding) => withSource(this.deps.workspace, finding)),
    );
    return { health: chain[0]?.health ?? 'unknown', chain, findings: placed, omissions };
  }
}

/** Leaves out each trail that another one holds whole. Of two that hold each other, the first stays. */
function topmost(trails: readonly Trail[]): Trail[] {
  const keysOf = ({ chain }: Trail): string[] => chain.map(({ object }) => objectKey(object));
  const shown = new Map<string, Set<string>>();
  const kept = trails
    .toSorted((a, b) => b.chain.length - a.chain.length)
    .filter((trail) => {
      const [subject = '', ...below] = keysOf(trail);
      const ids = flatten(trail.findings).map(({ id }) => id);
      if (ids.every((id) => shown.get(subject)?.has(id))) return false;
      for (const key of below) shown.set(key, new Set([...(shown.get(key) ?? []), ...ids]));
      return true;
    });
  return trails.filter((trail) => kept.includes(trail));
}
