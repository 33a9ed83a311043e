import { isSubdomain } from '../../formats/names';
import {
  between,
  forbidden,
  maxItems,
  must,
  notEmpty,
  notTrue,
  oneOf,
  refersTo,
  required,
  textMust,
  unique,
  uniqueBy,
} from '../engine/checks';
import { is, lacks, when } from '../engine/conditions';
import type { Field } from '../engine/field';
import type { FieldPath } from '../engine/paths';
import { at, each, type KindRules, type Rules, since, type Table } from '../engine/rules';
import * as format from '../fields/formats';
import { labels, labelsAndAnnotations, namedAsSubdomain } from '../fields/metadata';
import { affinity, tolerations, topologySpreadConstraints } from '../fields/scheduling';
import { container, initContainer } from './containers';
import { podSecurityContext } from './security-contexts';
import { volumes } from './volumes';

const inAllContainers = (path: FieldPath): FieldPath[] => [`containers[].${path}`, `initContainers[].${path}`];

/** A port's protocol, with the server's default. */
export function protocolOf(port: Field): Field['value'] {
  const { value } = port.get('protocol');
  return value === null ? 'TCP' : value;
}

/** The number, unless it is 0, which stands for none. */
export function portOf(field: Field): number | undefined {
  return field.isSet && field.number !== 0 ? field.number : undefined;
}

const hostPorts: Rules = [
  uniqueBy(['containers[].ports[]'], 'hostPort, hostIP and protocol', (port) => [
    portOf(port.get('hostPort')),
    port.get('hostIP').value,
    protocolOf(port),
  ]),
  when(
    is('hostNetwork', true),
    at(
      'containers[].ports[].hostPort',
      must('equal containerPort', (field) => {
        const [host, own] = [portOf(field), field.parent && portOf(field.parent.get('containerPort'))];
        return host !== undefined && own !== undefined && host !== own;
      }),
    ),
  ),
];

/** Newer servers also take '.' and underscores. */
const searchDomain = textMust(
  'be a DNS name',
  (name) => name === '.' || isSubdomain(name.replace(/\.$/, '').replaceAll('_', 'a')),
);

const dns: Rules = [
  {
    dnsPolicy: oneOf('ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
    dnsConfig: {
      nameservers: [maxItems(3), each(format.ipAddress)],
      searches: [maxItems(32), each(searchDomain)],
      options: each({ name: required }),
    },
    hostname: format.dnsLabel,
    subdomain: format.dnsLabel,
    hostAliases: each({ ip: [required, format.ipAddress], hostnames: each(format.subdomain) }),
  },
  when(is('dnsPolicy', 'None'), at('dnsConfig.nameservers', required)),
];

const podSpec: Rules = [
  {
    containers: [required, each(container)],
    initContainers: each(initContainer),
    ephemeralContainers: since(23, forbidden),
    volumes,
    securityContext: podSecurityContext,
    serviceAccountName: format.subdomain,
    nodeName: format.subdomain,
    nodeSelector: labels,
    affinity,
    tolerations,
    topologySpreadConstraints,
    priorityClassName: format.subdomain,
    runtimeClassName: [notEmpty, format.subdomain],
    preemptionPolicy: oneOf('PreemptLowerPriority', 'Never'),
    readinessGates: each({ conditionType: [required, format.qualifiedName] }),
    schedulingGates: since(27, each({ name: [required, format.qualifiedName] }), unique('[].name')),
    os: since(24, { name: [required, oneOf('linux', 'windows')] }),
  },
  unique(...inAllContainers('name')),
  hostPorts,
  dns,
  when(lacks('serviceAccountName'), { serviceAccount: format.subdomain }),
  when(is('hostPID', true), { shareProcessNamespace: notTrue }),
];

const MOUNTS = [...inAllContainers('volumeMounts[].name'), ...inAllContainers('volumeDevices[].name')];

/** `claims` leads from the pod's spec to the names of volumes that its controller adds. */
export function podSpecWith(...claims: FieldPath[]): Rules {
  return [podSpec, refersTo("one of the pod's volumes", MOUNTS, ['volumes[].name', ...claims])];
}

const plainPodSpec = podSpecWith();

/** Each workload kind has its own rules for the template's restartPolicy and activeDeadlineSeconds. */
export const podTemplate: Table = { metadata: labelsAndAnnotations, spec: [required, plainPodSpec] };

export const activeDeadline: Table = { activeDeadlineSeconds: between(1, 2 ** 31 - 1) };

const anyLifetime: Rules = [{ restartPolicy: oneOf('Always', 'OnFailure', 'Never') }, activeDeadline];

/** This applies only to a Pod: in a template, an admission webhook may still fill in the image. */
const trimmedImage = textMust('not start or end with a space', (image) => image === image.trim());

export const POD_KINDS: KindRules = {
  'v1 Pod': [namedAsSubdomain, { spec: [required, plainPodSpec, anyLifetime, at('containers[].image', trimmedImage)] }],
  'v1 PodTemplate': [namedAsSubdomain, { template: [required, podTemplate, { spec: anyLifetime }] }],
};
