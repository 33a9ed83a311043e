import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { Finding } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import type { Wire } from '../../model/wire';
import { allOf } from '../text/lists';
import { shellWord } from '../text/shell';
import { connectionFinding, excerpt, someOf } from './problem';

interface ServiceName {
  readonly namespace: string;
  readonly name: string;
}

/** The little that is kept of a CRD. */
export interface DefinitionState {
  readonly name: string;
  readonly group: string;
  readonly storageVersion: string;
  /** The other versions in which etcd may still hold objects. */
  readonly oldVersions: readonly string[];
  /** Absent where no webhook is ever called. */
  readonly conversion?: { readonly service?: ServiceName; readonly caBundle?: string };
}

export function definitionStateOf({ metadata, spec, status }: Wire<V1CustomResourceDefinition>): DefinitionState {
  const storageVersion = spec.versions.find(({ storage }) => storage)?.name ?? '';
  const oldVersions = (status?.storedVersions ?? []).filter((version) => version !== storageVersion);
  const converts = oldVersions.length > 0 || spec.versions.some(({ served, storage }) => served && !storage);
  const conversion =
    converts && spec.conversion?.strategy === 'Webhook' ? spec.conversion.webhook?.clientConfig : undefined;
  return { name: metadata?.name ?? '', group: spec.group, storageVersion, oldVersions, conversion };
}

/** One finding for a Service, however many CRDs it converts. `evidence` says what is wrong with it. */
export function conversionUnavailable(backend: {
  readonly service: ServiceName;
  readonly definitions: readonly DefinitionState[];
  readonly evidence: string;
}): Finding {
  const { namespace, name } = backend.service;
  const names = backend.definitions.map((definition) => definition.name);
  return connectionFinding('webhook-unavailable', {
    key: `conversion ${namespace}/${name}`,
    title: 'Conversion webhook has no endpoints',
    fact:
      `The conversion webhook of ${someOf(names, 3)} cannot be called. ${backend.evidence} ` +
      'Requests in any version but the stored one fail, which can stop garbage collection and the deletion of namespaces.',
    cause: 'Its pods are down, or its operator was removed and the CRDs were left behind.',
    nextStep: `Get the pods behind Service ${namespace}/${name} ready, or reinstall the operator.`,
    object: { kind: 'CustomResourceDefinition', name: names[0] },
    facts: { service: name, serviceNamespace: namespace },
  });
}

/** One finding for each API group, since its CRDs are upgraded together. */
export function checkStoredVersions(all: readonly DefinitionState[]): Finding[] {
  const byGroup = groupBy(all, ({ group, oldVersions }) => (oldVersions.length > 0 ? [group] : []));
  return [...byGroup].map(([group, definitions]) => {
    const { name = '', storageVersion = '' } = definitions[0] ?? {};
    const versions = allOf(definitions.flatMap(({ oldVersions }) => oldVersions));
    const patch = JSON.stringify({ status: { storedVersions: [storageVersion] } });
    return connectionFinding('crd-outdated', {
      severity: 'warning',
      key: group,
      title: `Old stored versions in ${group}`,
      fact: `Objects of ${someOf(
        definitions.map((one) => one.name),
        3,
      )} may still be stored as ${versions}, so an upgrade that drops ${versions} will be refused.`,
      cause: 'The storage version was changed, and the objects were not migrated.',
      nextStep:
        `For each CRD, write its objects again (kubectl get ${shellWord(name)} -A -o json | kubectl replace -f -), and then: ` +
        `kubectl patch crd ${shellWord(name)} --subresource=status --type=merge -p ${shellWord(patch)}`,
      object: { kind: 'CustomResourceDefinition', name },
      facts: { group },
    });
  });
}

export function checkEstablished({ metadata, spec, status }: Wire<V1CustomResourceDefinition>): Finding | undefined {
  const conditions = status?.conditions ?? [];
  if (conditions.some(({ type, status }) => type === 'Established' && status === 'True')) return undefined;
  const name = metadata?.name ?? '';
  const conflict = conditions.find(({ type, status }) => type === 'NamesAccepted' && status === 'False');
  const { reason = 'the server has not looked at it yet', message } =
    conflict ?? conditions.find(({ type }) => type === 'Established') ?? {};
  const why = excerpt([reason, message].filter(Boolean).join(': '));
  return connectionFinding('crd-not-established', {
    title: `CRD ${name} not established`,
    fact: `CRD ${name} is not established (${why}), so it does not serve ${spec.names.kind}.`,
    cause: conflict
      ? `Another CRD in ${spec.group} already has one of its names.`
      : 'It was created a moment ago, or the API server is too busy to install it.',
    nextStep: conflict
      ? 'Change that name in spec.names, or remove the CRD that holds it.'
      : `Wait for it with: kubectl wait --for=condition=Established crd ${shellWord(name)}`,
    object: { kind: 'CustomResourceDefinition', name },
  });
}
