// The findings for an object that no controller serves.
import type { Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import { someOf } from '../../text/lists';
import { describeAccount, describeObject } from '../../rbac/wording';
import { type Candidate, isBoundIn } from './candidates';
import type { Resource } from './resource';
import type { Rights } from './rights';
import { isWatched } from './watch-scope';

/** `unused` have a controller's role and no workload. `doubtful` have rights to the kind, and show no other sign. */
export function noController(resource: Resource, unused: readonly Rights[], doubtful: readonly Candidate[]): Finding {
  const { kind, namespace, name, served } = resource;
  const writers = doubtful.map(({ workload }) => describeObject(workload.object));
  const accounts = unused.map(({ account }) => describeAccount(account));
  const consequence = writers.length > 0 ? '' : `, so nothing acts on ${name}`;
  return {
    id: idOf('no-controller', served.group, kind),
    code: 'no-controller',
    severity: writers.length > 0 ? 'warning' : 'error',
    state: writers.length > 0 ? 'unverified' : 'active',
    title: `No controller for ${kind}`,
    message: `No controller of ${kind} (${served.group}) was found in the cluster${consequence}.`,
    object: { kind, namespace, name },
    facts: { kind, group: served.group },
    evidence: [
      accounts.length > 0
        ? `No workload runs as ${someOf(accounts)}, which may write the status of ${served.resource}.`
        : `No workload has a role that is meant for the controller of ${served.resource}.`,
      ...(writers.length > 0
        ? [`${someOf(writers)} may read or write ${served.resource}, but nothing else shows a controller there.`]
        : []),
    ],
    explanation: {
      meaning: 'A CRD only lets the API server store objects. It takes a controller to act on them.',
      cause: 'The operator was never installed, or was removed and left its CRDs behind, or runs outside the cluster.',
      nextStep: `Install the operator that provides ${served.group}.`,
    },
  };
}

/** For a controller that is told to watch other namespaces. */
export function notWatched({ workload }: Candidate, resource: Resource): Finding | undefined {
  const { scope, object } = workload;
  if (!scope || isWatched(scope, resource.namespace)) return undefined;
  const { setting, namespaces, excludes, isCertain } = scope;
  const namespace = resource.namespace ?? '';
  const reason = `its ${setting} ${excludes ? 'leaves out' : 'limits it to'} ${someOf(namespaces)}`;
  const change = excludes ? `Take ${namespace} out of` : `Add ${namespace} to`;
  return {
    ...elsewhere(object, namespace),
    ...(!isCertain && { severity: 'warning', state: 'unverified' }),
    message: `${describeObject(object)} ${isCertain ? 'does not' : 'may not'} watch namespace ${namespace}: ${reason}.`,
    facts: { namespace, setting },
    explanation: {
      meaning: MEANING,
      cause: 'The operator was installed for some namespaces only.',
      nextStep: `${change} its ${setting}, or ${moveOf(resource)}.`,
    },
  };
}

/** For a controller whose roles for the kind are all bound in other namespaces. */
export function notBound(candidate: Candidate, resource: Resource): Finding | undefined {
  const { workload, rights } = candidate;
  const { namespace, served } = resource;
  if (!rights || namespace === undefined || isBoundIn(candidate, namespace)) return undefined;
  const where = someOf(rights.bindings.flatMap((binding) => binding.namespace ?? []));
  const reason = `it has a role for ${served.resource} only in ${where}`;
  const account = describeAccount(rights.account);
  return {
    ...elsewhere(workload.object, namespace),
    message: `${describeObject(workload.object)} does not cover namespace ${namespace}: ${reason}.`,
    facts: { namespace },
    evidence: [`${account} has that role by ${someOf(rights.bindings.map(describeObject))}.`],
    explanation: {
      meaning: MEANING,
      cause: 'A RoleBinding counts in its own namespace only.',
      nextStep: `Bind that role to ${account} in ${namespace} too and have it watch there, or ${moveOf(resource)}.`,
    },
  };
}

const MEANING = 'A controller never sees an object outside the namespaces that it watches, and logs nothing about it.';

function moveOf({ kind }: Resource): string {
  return `move the ${kind} to a namespace that it covers`;
}

function elsewhere(object: Finding['object'], namespace: string): Omit<Finding, 'message'> {
  const title = `Does not cover ${namespace}`;
  return { id: idOf(title, object), code: 'no-controller', severity: 'error', state: 'active', title, object };
}

/** For a user who cannot see the whole cluster: another controller may serve the object, out of sight. */
export function withoutClaimOfAbsence<T extends Finding>(finding: T): T {
  const symptoms = finding.symptoms?.map(withoutClaimOfAbsence);
  return { ...finding, symptoms, code: finding.code === 'no-controller' ? 'not-reconciled' : finding.code };
}
