import { parseCidr, parseIp } from '../../formats/addresses';
import { isSubdomain } from '../../formats/names';
import {
  atLeastOne,
  between,
  dictatedBy,
  forbidden,
  maxItems,
  must,
  notEmpty,
  oneOf,
  optionalOneOf,
  required,
  textMust,
  unique,
  uniqueBy,
} from '../engine/checks';
import { both, type Condition, deprecated, has, is, isNot, lacks, warns, when, where } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt, fieldsAt } from '../engine/paths';
import { at, each, eachKey, type KindRules, type Rules, since, type Table, unlessUpdate } from '../engine/rules';
import { replacedBy } from '../fields/deprecations';
import * as format from '../fields/formats';
import { labels, namedAsLabel, namedAsSubdomain, nameRules } from '../fields/metadata';
import { portOf, protocol, protocolOf } from '../workloads/containers/containers';

const severalPorts: Condition = {
  holds: ({ items }) => items.filter((port) => port.isSet).length > 1,
  clause: 'there are several ports',
};

const port: Table = { name: format.dnsLabel, protocol, appProtocol: [notEmpty, format.qualifiedName] };

const numberedPorts: Rules = [
  each(port, { port: [required, format.portNumber] }),
  when(severalPorts, each({ name: required })),
];

const servicePorts: Rules = [
  numberedPorts,
  // The range of node ports is a flag of the server.
  each({ targetPort: [format.optionalPortNumber, format.namedPort] }),
  each({ nodePort: warns('A dry run may take it, but the server cannot allocate it.', format.optionalPortNumber) }),
  unique('[].name'),
  uniqueBy(['[]'], 'port and protocol', (item) => [portOf(item.get('port')), protocolOf(item)]),
  uniqueBy(['[]'], 'nodePort and protocol', (item) => [portOf(item.get('nodePort')), protocolOf(item)]),
];

const noPort = must('be left out', (field) => portOf(field) !== undefined);
const clusterIp = textMust('be an IP address or None', (text) => text === 'None' || parseIp(text) !== undefined);
const noneAlone = must(
  'not have an address beside None',
  ({ items }) =>
    items.length === 2 && items.every(({ isSet }) => isSet) && items.filter(({ text }) => text === 'None').length === 1,
);
const notANodePort = must("not be a port's nodePort too", (field) => {
  const own = portOf(field);
  return own !== undefined && fieldsAt(field, '^.ports[].nodePort').some((other) => portOf(other) === own);
});
const hostName = textMust(format.SUBDOMAIN, (name) => isSubdomain(name.replace(/\.$/, '')));

const reachableAddress: Rules = [
  format.ipAddress,
  textMust('not be a loopback, link-local or unspecified address', (text) => {
    return !/^(?:127\.|169\.254\.|224\.0\.0\.|0\.0\.0\.0$|::1?$|fe[89ab].:)/.test(parseIp(text)?.canonical ?? '');
  }),
];

const familyOf = (field: Field | undefined): number | undefined =>
  field?.isSet ? parseIp(field.text ?? '')?.family : undefined;
const isFirst = (item: Field): boolean => item.key === 0 && item.isSet && item.parent?.isClosed === true;

const dualStack: Rules = [
  {
    clusterIPs: [
      each(
        where(
          isFirst,
          dictatedBy('the same as clusterIP', (item) => {
            const { value } = fieldAt(item, '^.^.clusterIP');
            return typeof value === 'string' ? value : undefined;
          }),
        ),
      ),
      uniqueBy(['[]'], 'IP family', (item) => [familyOf(item) ?? item.value]),
    ],
    ipFamilies: each(
      where(
        isFirst,
        dictatedBy("clusterIP's family", (item) => {
          const family = familyOf(fieldAt(item, '^.^.clusterIP'));
          return family === undefined ? undefined : `IPv${family}`;
        }),
      ),
    ),
  },
  when(is('ipFamilyPolicy', 'SingleStack'), { ipFamilies: since(23, maxItems(1)) }),
];

const ignoredFields = warns(
  'It has no effect.',
  when(is('clusterIP', 'None'), {
    loadBalancerIP: forbidden,
    externalIPs: forbidden,
    sessionAffinity: must('be None', ({ value }) => value === 'ClientIP'),
  }),
  when(is('type', 'ExternalName'), { externalIPs: forbidden }),
  when(isNot('type', 'ExternalName'), { externalName: forbidden }),
);

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const TOPOLOGY_MODE = 'service.kubernetes.io/topology-mode';
const TOPOLOGY_HINTS = 'service.kubernetes.io/topology-aware-hints';

const serviceAnnotations: Rules = [
  since(27, eachKey(deprecated('It is deprecated.', replacedBy({ [TOPOLOGY_HINTS]: TOPOLOGY_MODE }, true)))),
  {
    [SOURCE_RANGES]: [
      when(isNot('^.^.^.spec.type', 'LoadBalancer'), forbidden),
      where(
        lacks('^.^.^.spec.loadBalancerSourceRanges').holds,
        textMust('be address ranges with commas between them', (text) => {
          return !text.trim() || text.split(',').every((range) => parseCidr(range.trim()));
        }),
      ),
    ],
    [TOPOLOGY_MODE]: since(
      27,
      dictatedBy(`the same as ${TOPOLOGY_HINTS}`, (mode) => {
        const hints = mode.parent?.get(TOPOLOGY_HINTS);
        return mode.isSet && hints?.isSet ? hints.text : undefined;
      }),
    ),
  },
];

/** When a Service changes its type, the server clears what only the old type needed. */
const fieldsOfOtherTypes: Rules = [
  when(is('type', 'ExternalName'), {
    clusterIP: forbidden,
    ipFamilies: forbidden,
    ipFamilyPolicy: forbidden,
    externalTrafficPolicy: forbidden,
  }),
  when(is('type', 'ClusterIP', UNSET), at('ports[].nodePort', noPort)),
  when(both(is('type', 'ClusterIP', UNSET), lacks('externalIPs')), { externalTrafficPolicy: forbidden }),
  when(isNot('type', 'LoadBalancer'), {
    loadBalancerClass: since(22, forbidden),
    allocateLoadBalancerNodePorts: since(22, forbidden),
    healthCheckNodePort: noPort,
  }),
  when(isNot('externalTrafficPolicy', 'Local'), { healthCheckNodePort: noPort }),
];

const serviceSpec: Rules = [
  {
    type: oneOf('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
    selector: labels,
    ports: servicePorts,
    clusterIP: clusterIp,
    clusterIPs: [maxItems(2), each(clusterIp), noneAlone],
    healthCheckNodePort: [format.optionalPortNumber, notANodePort],
    externalIPs: each(notEmpty, reachableAddress, format.plainAddress),
    loadBalancerIP: format.plainAddress,
    ipFamilies: [each(oneOf('IPv4', 'IPv6')), unique('[]')],
    ipFamilyPolicy: optionalOneOf('SingleStack', 'PreferDualStack', 'RequireDualStack'),
    sessionAffinity: oneOf('None', 'ClientIP'),
    externalTrafficPolicy: oneOf('Cluster', 'Local'),
    loadBalancerSourceRanges: each(notEmpty, format.cidr, format.plainRange),
    loadBalancerClass: since(22, notEmpty, format.qualifiedName),
    trafficDistribution: since(31, optionalOneOf('PreferClose', 'PreferSameZone', 'PreferSameNode')),
  },
  where(
    isNot('type', 'ExternalName').holds,
    { internalTrafficPolicy: since(22, optionalOneOf('Cluster', 'Local')) },
    where(isNot('clusterIP', 'None').holds, where(lacks('clusterIPs').holds, { ports: required })),
  ),
  dualStack,
  ignoredFields,
  when(has('clusterIPs'), { clusterIP: required }),
  when(is('type', 'ExternalName'), { externalName: [required, hostName] }),
  unlessUpdate('unchanged', fieldsOfOtherTypes),
  when(is('type', 'NodePort', 'LoadBalancer'), { clusterIP: textMust('not be None', (text) => text !== 'None') }),
  when(isNot('type', 'LoadBalancer'), { loadBalancerSourceRanges: forbidden }),
  where(
    is('sessionAffinity', 'ClientIP').holds,
    at('sessionAffinityConfig.clientIP.timeoutSeconds', between(1, 86_400)),
  ),
];

const endpointHost: Table = { hostname: format.dnsLabel, nodeName: format.subdomain };
const endpointAddresses = each(endpointHost, { ip: [required, reachableAddress] });

const subset: Rules = [
  atLeastOne('addresses', 'notReadyAddresses'),
  { addresses: endpointAddresses, notReadyAddresses: endpointAddresses, ports: numberedPorts },
];

const ofFamily = (family: number): Rules =>
  at(
    'endpoints[].addresses[]',
    textMust(`be an IPv${family} address`, (text) => parseIp(text)?.family === family || /^::ffff:/i.test(text)),
  );

const endpointSlice: Rules = [
  {
    addressType: [required, oneOf('IPv4', 'IPv6', 'FQDN')],
    endpoints: each(endpointHost, { addresses: required }),
    ports: [each(port), uniqueBy(['[]'], 'name', (item) => [item.get('name').value])],
  },
  when(is('addressType', 'IPv4'), ofFamily(4)),
  when(is('addressType', 'IPv6'), ofFamily(6)),
  when(is('addressType', 'FQDN'), at('endpoints[].addresses[]', hostName)),
];

export const SERVICE_KINDS: KindRules = {
  'v1 Service': [
    namedAsLabel,
    nameRules(format.serviceNameStart),
    at('metadata.generateName', format.serviceNameStart),
    { metadata: { annotations: serviceAnnotations }, spec: [required, serviceSpec] },
  ],
  'v1 Endpoints': [namedAsSubdomain, { subsets: each(subset) }],
  'discovery.k8s.io/v1 EndpointSlice': [namedAsSubdomain, endpointSlice],
};
