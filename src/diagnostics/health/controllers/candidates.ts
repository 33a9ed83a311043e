// Which of the workloads that were found is the controller of an object.
import type { Finding } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import { idOf } from '../../../model/id';
import { splitApiVersion } from '../../../model/target/discovery';
import { reaches } from '../../rbac/policy';
import { describeObject } from '../../rbac/wording';
import { allOf } from '../../text/lists';
import { isAuxiliaryName, isNamedFor, isOperatorName, isSameProgram } from './names';
import type { Resource } from './resource';
import { mayWriteStatus, type Rights } from './rights';
import { isWatched } from './watch-scope';
import type { Workload } from './workload';

/** What a workload's logs show. */
export interface LogSigns {
  readonly reconcilesKind: boolean;
  readonly namesObject: boolean;
  /** It was refused the kind itself. */
  readonly asksForKind: boolean;
}

export interface Candidate {
  readonly workload: Workload;
  /** Absent if no binding that can be read names its account. */
  readonly rights?: Rights;
  /** Absent until its logs have been read. */
  readonly log?: LogSigns;
  readonly isRunning?: boolean;
}

/** The object, and the components that have reported events on it. */
export interface Traces {
  readonly resource: Resource;
  readonly reporters: readonly string[];
}

/** `possible` is worth a look at its log, and no more. */
export type Likelihood = 'certain' | 'likely' | 'possible' | 'no';

export function likelihoodOf(candidate: Candidate, traces: Traces): Likelihood {
  const { workload, rights, log } = candidate;
  const { served } = traces.resource;
  // What an operator runs for its resources bears their names, and may write their status.
  if (workload.owner && splitApiVersion(workload.owner.apiVersion).group === served.group) return 'no';
  const { manager, reporter, isNamed, isOperator } = signsOf(candidate, traces);
  const claim = rights?.claim ?? 'none';
  const hasStatus = mayWriteStatus({ claim });
  if (log?.reconcilesKind || (manager && (hasStatus || isOperator))) return 'certain';
  if (isAuxiliaryName(workload.object.name)) return 'no';
  if (claim === 'status' || (hasStatus && (isNamed || reporter))) return 'certain';
  if (log?.asksForKind && (isOperator || claim === 'kind') && !rights?.hasOtherKinds) return 'likely';
  if (hasStatus || (isNamed && (isOperator || claim === 'kind') && !rights?.hasOtherKinds)) return 'likely';
  // A policy engine reports events on objects of every kind.
  if (reporter && isOperator && claim !== 'everything' && !rights?.hasOtherKinds) return 'likely';
  return claim !== 'none' || (isOperator && (isNamed || !rights?.hasOtherKinds)) || manager ? 'possible' : 'no';
}

/** The controllers of the object: one, unless nothing tells several apart. */
export function chooseAmong<T extends Candidate>(candidates: readonly T[], traces: Traces): T[] {
  const { namespace } = traces.resource;
  const are = (likelihood: Likelihood): T[] => candidates.filter((each) => likelihoodOf(each, traces) === likelihood);
  const certain = are('certain');
  // An operator that is installed once for each team has the same image every time.
  const programs = new Set(certain.map(({ workload }) => programOf(workload)));
  const peers = are('likely').filter(({ workload }) => certain.length === 0 || programs.has(programOf(workload)));
  const preferences: ((candidate: T) => unknown)[] = [
    (each) =>
      each.log?.namesObject === true || (isWatched(each.workload.scope, namespace) && isBoundIn(each, namespace)),
    (each) => each.log?.namesObject,
    (each) => signsOf(each, traces).manager ?? signsOf(each, traces).reporter,
    (each) => each.log?.reconcilesKind,
    (each) => signsOf(each, traces).isNamed,
    (each) => isOperatorName(each.workload.object.name),
    (each) => each.isRunning,
  ];
  return preferences.reduce(
    (left, prefers) => (left.some(prefers) ? left.filter(prefers) : left),
    [...certain, ...peers],
  );
}

/** False if its roles for the kind are all bound in other namespaces. */
export function isBoundIn({ rights }: Pick<Candidate, 'rights'>, namespace: string | undefined): boolean {
  return !rights?.bindings.length || rights.bindings.some((binding) => reaches(binding, namespace));
}

/** Why it is taken for the controller, in a sentence. */
export function describeSigns(candidate: Candidate, traces: Traces): string {
  const { workload, rights, log } = candidate;
  const { kind } = traces.resource;
  const { manager, reporter } = signsOf(candidate, traces);
  const [reason = 'its name suggests it'] = [
    rights?.role && mayWriteStatus(rights) && `${describeObject(rights.role)} lets it write their status`,
    log?.reconcilesKind && 'its log says so',
    manager && 'it has written to this one',
    log?.asksForKind && 'its log shows that it asks for them',
    reporter && 'it has reported events on this one',
  ].filter((each) => typeof each === 'string');
  return `${describeObject(workload.object)} is taken for the controller of ${kind} objects: ${reason}.`;
}

interface Signs {
  readonly manager?: string;
  readonly reporter?: string;
  readonly isNamed: boolean;
  readonly isOperator: boolean;
}

function signsOf({ workload: { names }, rights }: Candidate, { resource, reporters }: Traces): Signs {
  const isIt = (client: string): boolean => names.some((name) => isSameProgram(client, name));
  return {
    manager: resource.managers.find(isIt),
    reporter: reporters.find(isIt),
    isNamed: names.some((name) => isNamedFor(resource.served, name)),
    isOperator: names.some(isOperatorName) || rights?.mayHoldLease === true,
  };
}

/** For several controllers whose logs all show them at work on the object. */
export function competition(controllers: readonly Candidate[], { kind, namespace, name }: Resource): Finding[] {
  const rivals = controllers.filter(({ log, isRunning }) => isRunning && log?.namesObject && log.reconcilesKind);
  // The controllers of one suite may each have a part in an object. Two copies of one program undo each other's work.
  const [copies] = [...groupBy(rivals, ({ workload }) => [programOf(workload)]).values()].filter(
    ({ length }) => length > 1,
  );
  if (!copies) return [];
  const names = allOf(copies.map(({ workload }) => describeObject(workload.object)));
  return [
    {
      id: idOf('competition', kind, namespace, name),
      code: 'ownership-conflict',
      severity: 'warning',
      state: 'unverified',
      title: 'Has several controllers',
      message: `${names} each reconcile ${kind} ${name}.`,
      object: { kind, namespace, name },
      explanation: {
        meaning: 'Controllers that share no lease overwrite what the other has written.',
        cause: 'The operator is installed more than once, for namespaces that overlap.',
        nextStep: 'Remove one, or give each its own namespaces.',
      },
    },
  ];
}

function programOf({ names }: Workload): string {
  return names.slice(1).join();
}
