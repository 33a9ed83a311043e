import { parseCidr, widthOf } from '../../formats/addresses';
import { atLeastOne, forbidden, maxItems, must, notBelow, oneOf, required } from '../engine/checks';
import { has, when } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { each, type KindRules, type Rules, since } from '../engine/rules';
import { cidr, namedPort, plainRange, portNumber } from '../fields/formats';
import { namedAsSubdomain } from '../fields/metadata';
import { labelSelector } from '../fields/selectors';
import { protocol } from '../workloads/containers/containers';

function liesOutsideBlock(exception: Field): boolean {
  const [inner, outer] = [exception, fieldAt(exception, '^.^.cidr')].map(({ value }) => parseCidr(String(value)));
  if (!inner || inner.ip.family !== outer?.ip.family) return false;
  const hostBits = BigInt(widthOf(outer.ip) - outer.prefixLength);
  return inner.prefixLength <= outer.prefixLength || inner.ip.bits >> hostBits !== outer.ip.bits >> hostBits;
}

const peers = each(
  atLeastOne('podSelector', 'namespaceSelector', 'ipBlock'),
  when(has('ipBlock'), { podSelector: forbidden, namespaceSelector: forbidden }),
  {
    podSelector: labelSelector,
    namespaceSelector: labelSelector,
    ipBlock: {
      cidr: [required, cidr, plainRange],
      except: each(cidr, plainRange, must('be a smaller range within cidr', liesOutsideBlock)),
    },
  },
);

const ports: Rules = each(
  { protocol, port: [portNumber, namedPort] },
  since(
    22,
    { endPort: [portNumber, notBelow('port')] },
    when(has('endPort'), { port: [required, must('be a number', ({ text }) => text !== undefined)] }),
  ),
);

export const NETWORK_POLICY_KINDS: KindRules = {
  'networking.k8s.io/v1 NetworkPolicy': [
    namedAsSubdomain,
    {
      spec: {
        podSelector: labelSelector,
        policyTypes: [each(oneOf('Ingress', 'Egress')), maxItems(2)],
        ingress: each({ from: peers, ports }),
        egress: each({ to: peers, ports }),
      },
    },
  ],
};
