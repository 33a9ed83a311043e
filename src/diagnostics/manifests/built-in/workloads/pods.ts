import { isSubdomain } from '../../formats/names';
import {
  between,
  forbidden,
  maxItems,
  must,
  notEmpty,
  oneOf,
  optionalOneOf,
  refersTo,
  required,
  textMust,
  unique,
  uniqueBy,
} from '../engine/checks';
import { type Condition, has, is, lacks, when } from '../engine/conditions';
import { fieldAt, type FieldPath } from '../engine/paths';
import { at, each, eachKey, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { currentNodeLabel } from '../fields/deprecations';
import * as format from '../fields/formats';
import { labels, labelsAndAnnotations, namedAsSubdomain } from '../fields/metadata';
import { resourceList } from '../fields/resources';
import { affinity, tolerations, topologySpreadConstraints } from '../fields/scheduling';
import { container, eachContainer, inAllContainers, initContainer, portOf, protocolOf } from './containers/containers';
import { hostNamespaces } from './host-namespaces';
import { operatingSystem } from './operating-systems';
import { podAnnotations } from './pod-annotations';
import { podResources, resourceClaims } from './pod-resources';
import { podWarnings } from './pod-warnings';
import { podSecurityContext } from './containers/security-contexts';
import { volumes } from './volumes';

const uniqueHostPorts = (ports: FieldPath): Rules =>
  uniqueBy([ports], 'hostPort, hostIP and protocol', (port) => [
    portOf(port.get('hostPort')),
    port.get('hostIP').value,
    protocolOf(port),
  ]);

const hostPorts: Rules = [
  uniqueHostPorts('containers[].ports[]'),
  { initContainers: each(uniqueHostPorts('ports[]')) },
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

const searchLength = must('have at most 2048 characters in all', ({ items }) => {
  return items.flatMap((item) => (item.isSet ? (item.text ?? []) : [])).join(' ').length > 2048;
});

const dns: Rules = [
  {
    dnsPolicy: oneOf('ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
    dnsConfig: {
      nameservers: [maxItems(3), each(notEmpty, format.ipAddress, format.plainAddress)],
      searches: [maxItems(32), searchLength, each(searchDomain)],
      options: each({ name: required }),
    },
    hostname: format.dnsLabel,
    subdomain: format.dnsLabel,
    hostAliases: each({ ip: [required, format.ipAddress, format.plainAddress], hostnames: each(format.subdomain) }),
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
    nodeSelector: [labels, eachKey(currentNodeLabel)],
    affinity,
    tolerations,
    topologySpreadConstraints,
    priorityClassName: format.subdomain,
    runtimeClassName: [notEmpty, format.subdomain],
    preemptionPolicy: optionalOneOf('PreemptLowerPriority', 'Never'),
    readinessGates: each({ conditionType: [required, format.qualifiedName] }),
    schedulingGates: since(27, each({ name: [required, format.qualifiedName] }), unique('[].name')),
    overhead: resourceList,
  },
  unique(...inAllContainers('name')),
  hostPorts,
  dns,
  when(lacks('serviceAccountName'), { serviceAccount: format.subdomain }),
  hostNamespaces,
  operatingSystem,
  resourceClaims,
  podResources,
  podWarnings,
];

const MOUNTS = [...inAllContainers('volumeMounts[].name'), ...inAllContainers('volumeDevices[].name')];

/** `claims` leads from the pod's spec to the names of volumes that its controller adds. */
export function podSpecWith(...claims: FieldPath[]): Rules {
  return [podSpec, refersTo("one of the pod's volumes", MOUNTS, ['volumes[].name', ...claims])];
}

const plainPodSpec = podSpecWith();

/** Each workload kind has its own rules for the template's restartPolicy and activeDeadlineSeconds. */
export const podTemplate: Table = { metadata: [labelsAndAnnotations, podAnnotations], spec: [required, plainPodSpec] };

export const activeDeadline: Table = { activeDeadlineSeconds: between(1, 2 ** 31 - 1) };

const anyLifetime: Rules = [{ restartPolicy: oneOf('Always', 'OnFailure', 'Never') }, activeDeadline];

/** This applies only to a Pod: in a template, an admission webhook may still fill in the image. */
const trimmedImage = textMust('not start or end with a space', (image) => image === image.trim());

const MIRROR = 'kubernetes.io/config.mirror';

const isMirror: Condition = {
  holds: (spec) => fieldAt(spec, '^.metadata.annotations').get(MIRROR).isSet,
  clause: `the annotation ${MIRROR} is set`,
};

const onlyInPod: Rules = [
  when(isMirror, { nodeName: required }),
  eachContainer({ image: trimmedImage }),
  since(27, when(has('schedulingGates'), { nodeName: forbidden })),
];

export const POD_KINDS: KindRules = {
  'v1 Pod': [namedAsSubdomain, { metadata: podAnnotations, spec: [required, plainPodSpec, anyLifetime, onlyInPod] }],
  'v1 PodTemplate': [namedAsSubdomain, { template: [required, podTemplate, { spec: anyLifetime }] }],
};
