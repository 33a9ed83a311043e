// The rules for an install's names, selectors and ports, run on objects of the cluster.
import type { Origin } from '../../../model/origin';
import { withRoot } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import type { Pods } from '../../../model/target/held-objects';
import type { JsonObject } from '../../../model/target/json';
import { nodeAt } from '../../../yaml/tree';
import { nodeOf, valueOf } from '../../../yaml/value';
import { checkKeys } from '../../installs/links/keys';
import { checkBackendPort, checkProbes, checkTargetPorts } from '../../installs/links/ports';
import { unmatched } from '../../installs/links/selectors';
import { type Member, memberOf } from '../../installs/members/member';
import { MemberIndex } from '../../installs/members/member-index';
import { contentOf } from '../../installs/members/provided';
import type { Reference } from '../../installs/members/references';
import { Surroundings } from '../../installs/members/surroundings';
import { closestSpelling } from '../../text/spelling';
import { nameOf, objectsAt } from './fields';
import { liveFinding, quoted } from './live-finding';
import type { TrailFinding } from './trail';

const NO_FILE: Origin = { locate: () => undefined, edit: () => undefined, spellingAt: () => undefined };

export function liveMember({ apiVersion, kind, metadata, ...rest }: JsonObject): Member {
  const root = nodeOf({
    ...rest,
    apiVersion,
    kind,
    metadata: { ...(metadata as object), managedFields: null },
    status: null,
  });
  if (root.type !== 'map') throw new TypeError('An object is a map.');
  return memberOf(withRoot({ partial: false, templated: false, origin: NO_FILE }, root), { isWhole: true });
}

/** `namespace` is absent for a kind that has none. `others` are the names that do exist there. */
export function missingObject(
  object: JsonObject,
  { kind, name, namespace, need }: Pick<Reference, 'kind' | 'name' | 'namespace' | 'need'>,
  others: Iterable<string>,
): TrailFinding {
  const meant = closestSpelling(name, others);
  const place = namespace ? `namespace ${namespace}` : 'the cluster';
  const wayOut = meant ? `Did you mean ${meant}?` : 'Create it, or correct the name.';
  return liveFinding(object, {
    code: 'reference-missing',
    severity: need === 'required' ? 'error' : 'warning',
    title: quoted(`Missing: ${kind} ${name}`),
    message: quoted(`${nameOf(object)} needs ${kind} ${name}, which is not in ${place}. ${wayOut}`),
    facts: { kind, name, namespace, meant },
  });
}

/** The keys and ports that the references name, and that the ConfigMap or Service lacks. */
export function missingParts(object: JsonObject, references: readonly Reference[], target: JsonObject): TrailFinding[] {
  const content = contentOf(nodeOf(target), String(target.kind));
  return references.flatMap((reference) => {
    // What the cluster holds is all there is, whoever may fill it later.
    const keys = checkKeys(reference, nameOf(target), [{ ...content, isOpen: false }], aloneIn([]));
    const problems = [...keys, ...checkBackendPort(reference, nameOf(target), [content])];
    return problems.map((problem) => findingAt(object, problem, 'error'));
  });
}

/** A port's number need not be declared, so a doubt about one stays a warning. */
export function wrongTargetPorts(service: JsonObject, pods: readonly JsonObject[], owner: string): TrailFinding[] {
  const member = liveMember(service);
  const templates = pods.flatMap((pod) => liveMember(pod).pods ?? []).map((template) => ({ ...template, owner }));
  if (!member.selection || templates.length === 0) return [];
  return checkTargetPorts(member, member.selection, templates, aloneIn([member])).map((problem) =>
    findingAt(service, problem, Number(problem.facts?.port) ? 'warning' : 'error'),
  );
}

export function wrongProbePorts(pod: JsonObject): TrailFinding[] {
  return checkProbes(liveMember(pod)).map((problem) => findingAt(pod, problem, 'error'));
}

export function selectsNothing(service: JsonObject, candidates: readonly Pods[], scaledDown?: string): TrailFinding[] {
  const member = liveMember(service);
  if (!member.selection) return [];
  const { hint, ...problem } = unmatched(member.selection, candidates);
  const selector = `the selector of ${nameOf(service)} (${problem.facts?.selector ?? ''})`;
  const fact = `No pod in namespace ${member.namespace ?? ''} matches ${selector}.`;
  const message = [fact, scaledDown ? `${scaledDown} would, but it is scaled to 0.` : hint].filter(Boolean).join(' ');
  // An autoscaler may have stopped the pods on purpose, and an operator keeps Services for roles that no pod has now.
  const mayBeMeant = scaledDown !== undefined || objectsAt(service, 'metadata', 'ownerReferences').length > 0;
  return [findingAt(service, { ...problem, message }, mayBeMeant ? 'warning' : 'error')];
}

function findingAt(object: JsonObject, problem: Problem, severity: Problem['severity']): TrailFinding {
  const { code, message, facts, path } = problem;
  const finding = liveFinding(object, { code, severity, message, facts }, JSON.stringify(facts));
  return { ...finding, origin: { problem, value: valueOf(nodeAt(nodeOf(object), ...path)) } };
}

function aloneIn(members: readonly Member[]): Surroundings {
  const install = { own: new MemberIndex(members), wider: () => [] };
  return new Surroundings(install, { name: members[0]?.namespace ?? '', certainty: 'named' }, undefined);
}
