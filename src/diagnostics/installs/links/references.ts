// The names by which an object points at others, followed into its install and then into the cluster.
import { groupBy } from '../../../model/group-by';
import type { Problem } from '../../../model/rule';
import type { Member } from '../members/member';
import type { Reference } from '../members/references';
import type { Surroundings } from '../members/surroundings';
import { checkKeys } from './keys';
import { checkMissing } from './missing-object';
import { checkBackendPort } from './ports';

/** Kubernetes or OpenShift makes these by itself. */
export const ALWAYS_THERE =
  /^(ServiceAccount default|ConfigMap (kube-root-ca|openshift-service-ca)\.crt|Service kubernetes|ClusterRole (cluster-admin|admin|edit|view)|PriorityClass system-(cluster|node)-critical)$/;

export function checkReferences(member: Member, around: Surroundings): Problem[] {
  const needed = member.references.filter(
    ({ kind, name, need }) => need !== 'optional' && !ALWAYS_THERE.test(`${kind} ${name}`),
  );
  // Eight variables from one missing Secret are one finding.
  const byObject = groupBy(needed, ({ kind, name, namespace = '' }) => [`${kind} ${namespace} ${name}`]);
  return [...byObject.values()].flatMap((same) => checkObject(member, same, around));
}

function checkObject(member: Member, references: readonly Reference[], around: Surroundings): Problem[] {
  const [first] = references;
  const providers = first && around.providersOf(first, member);
  if (!first || !providers) return [];
  const { kind, name } = first;
  if (providers.length === 0 && !around.heldNames(first)?.has(name)) return checkMissing(member, references, around);

  const owner = `${kind} ${name}${providers.length > 0 ? '' : ` in ${around.held?.context ?? ''}`}`;
  return references.flatMap((reference) => {
    if (reference.keys.length === 0 && !reference.port) return [];
    const contents = providers.length > 0 ? providers : around.heldContent(reference);
    return [...checkKeys(reference, owner, contents, around, member), ...checkBackendPort(reference, owner, contents)];
  });
}
