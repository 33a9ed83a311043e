import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { Finding } from '../../model/finding';
import type { Wire } from '../../model/wire';
import { shellWord } from '../text/shell';
import { connectionFinding, excerpt } from './problem';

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
