import { parseIp } from '../../formats/addresses';
import { isSubdomain } from '../../formats/names';
import {
  atLeastOne,
  between,
  forbidden,
  maxItems,
  must,
  oneOf,
  required,
  textMust,
  unique,
  uniqueBy,
} from '../engine/checks';
import { both, type Condition, has, is, isNot, lacks, when, where } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { at, each, type KindRules, type Rules, since, type Table } from '../engine/rules';
import * as format from '../fields/formats';
import { labels, namedAsLabel, namedAsSubdomain, nameRules } from '../fields/metadata';
import { protocol } from '../workloads/containers';
import { portOf, protocolOf } from '../workloads/pods';

const severalPorts: Condition = {
  holds: ({ items }) => items.filter((port) => port.isSet).length > 1,
  clause: 'there are several ports',
};

const port: Table = { name: format.dnsLabel, protocol, appProtocol: format.qualifiedName };

const numberedPorts: Rules = [
  each(port, { port: [required, format.portNumber] }),
  when(severalPorts, each({ name: required })),
];

const servicePorts: Rules = [
  numberedPorts,
  // The range of node ports is a flag of the server.
  each({ targetPort: [format.optionalPortNumber, format.namedPort] }),
  unique('[].name'),
  uniqueBy(['[]'], 'port and protocol', (item) => [portOf(item.get('port')), protocolOf(item)]),
  uniqueBy(['[]'], 'nodePort and protocol', (item) => [portOf(item.get('nodePort')), protocolOf(item)]),
];

const noPort = must('be left out', (field) => portOf(field) !== undefined);
const clusterIp = textMust('be an IP address or None', (text) => text === 'None' || parseIp(text) !== undefined);
const hostName = textMust(format.SUBDOMAIN, (name) => isSubdomain(name.replace(/\.$/, '')));

const reachableAddress: Rules = [
  format.ipAddress,
  textMust('not be a loopback, link-local or unspecified address', (text) => {
    return !/^(?:127\.|169\.254\.|224\.0\.0\.|0\.0\.0\.0$|::1?$|fe[89ab].:)/.test(parseIp(text)?.canonical ?? '');
  }),
];

const serviceSpec: Rules = [
  {
    type: oneOf('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
    selector: labels,
    ports: servicePorts,
    clusterIP: clusterIp,
    clusterIPs: [maxItems(2), each(clusterIp), unique('[]')],
    externalIPs: each(reachableAddress),
    ipFamilies: [each(oneOf('IPv4', 'IPv6')), unique('[]')],
    ipFamilyPolicy: oneOf('SingleStack', 'PreferDualStack', 'RequireDualStack'),
    sessionAffinity: oneOf('None', 'ClientIP'),
    externalTrafficPolicy: oneOf('Cluster', 'Local'),
    loadBalancerSourceRanges: each(format.cidr),
    loadBalancerClass: since(22, format.qualifiedName),
    trafficDistribution: since(31, oneOf('PreferClose', 'PreferSameZone', 'PreferSameNode')),
  },
  where(
    isNot('type', 'ExternalName').holds,
    { internalTrafficPolicy: since(22, oneOf('Cluster', 'Local')) },
    where(isNot('clusterIP', 'None').holds, where(lacks('clusterIPs').holds, { ports: required })),
  ),
  when(has('clusterIPs'), { clusterIP: required }),
  when(is('type', 'ExternalName'), {
    externalName: [required, hostName],
    clusterIP: forbidden,
    ipFamilies: forbidden,
    ipFamilyPolicy: forbidden,
  }),
  when(is('type', 'ClusterIP', UNSET), at('ports[].nodePort', noPort)),
  when(both(is('type', 'ClusterIP', UNSET), lacks('externalIPs')), { externalTrafficPolicy: forbidden }),
  when(is('type', 'NodePort', 'LoadBalancer'), { clusterIP: textMust('not be None', (text) => text !== 'None') }),
  when(isNot('type', 'LoadBalancer'), {
    loadBalancerSourceRanges: forbidden,
    loadBalancerClass: since(22, forbidden),
    allocateLoadBalancerNodePorts: since(22, forbidden),
    healthCheckNodePort: noPort,
  }),
  when(isNot('externalTrafficPolicy', 'Local'), { healthCheckNodePort: noPort }),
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
    { spec: [required, serviceSpec] },
  ],
  'v1 Endpoints': [namedAsSubdomain, { subsets: each(subset) }],
  'discovery.k8s.io/v1 EndpointSlice': [namedAsSubdomain, endpointSlice],
};
