import type { KubeObject } from '../../../model/object';
import type { Labels, Pods, Port } from '../../../model/target/held-objects';
import { podSpecPath } from '../../../model/workloads';
import { isAbsent, nodeAt, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { isKnown, spellingOf } from '../../../yaml/value';
import { type Field, fieldsAt, keysOf, portAt, textsIn } from './fields';

export interface PodTemplate extends Pods {
  /** It may get labels that are not shown here. */
  readonly isOpen: boolean;
  /** A webhook may add containers with ports of their own. */
  readonly isInjected: boolean;
  /** Those that its commands, variables, probes and annotations hold. A program need not declare a port it opens. */
  readonly numbers: readonly number[];
  /** One of its containers declares no port, and may be the one that listens. */
  readonly hasSilentContainer: boolean;
  readonly probes: readonly Probe[];
}

export interface Probe {
  /** Of the port. */
  readonly path: Path;
  readonly port: string | number;
  readonly container: string;
  readonly declared: readonly Port[];
}

const PROBE_PORTS = [
  ...['livenessProbe', 'readinessProbe', 'startupProbe'].flatMap((probe) =>
    ['httpGet', 'tcpSocket', 'grpc'].map((handler) => `${probe}.${handler}.port`),
  ),
  'lifecycle.postStart.httpGet.port',
  'lifecycle.preStop.httpGet.port',
];
/** An address that the program calls, and does not listen on. */
const OTHER_HOST = /\/\/(?!localhost)[a-z][\w.-]{0,253}:\d+/g;
const TEMPLATE_SPEC = ['spec', 'template', 'spec'];

/** The pod spec of a workload, or of a custom resource that has a Deployment's shape, as a Rollout does. */
export function podSpecOf(object: KubeObject): Field | undefined {
  const isShaped = nodeAt(object.root, ...TEMPLATE_SPEC, 'containers')?.type === 'list';
  const path = podSpecPath(object) ?? (isShaped ? TEMPLATE_SPEC : undefined);
  const node = path && nodeAt(object.root, ...path);
  return node && { path, node };
}

export function containersIn(podSpec: Field): Field[] {
  return [...fieldsAt(podSpec, 'containers.*'), ...fieldsAt(podSpec, 'initContainers.*')];
}

export function podTemplateOf(object: KubeObject): PodTemplate | undefined {
  const podSpec = podSpecOf(object);
  if (!podSpec) return undefined;
  const metadata = nodeAt(object.root, ...podSpec.path.slice(0, -1), 'metadata');
  const containers = containersIn(podSpec).map(({ path, node }) => ({ path, node, ports: portsOf({ path, node }) }));
  const annotations = nodeAt(metadata, 'annotations');
  const { labels, isOpen } = labelsAt(metadata);
  const probes = containers.flatMap((container) => (container.ports ? probesOf(container, container.ports) : []));
  const texts = [
    annotations,
    ...containers.flatMap(({ node }) => ['command', 'args', 'env'].map((key) => nodeAt(node, key))),
  ];
  return {
    owner: `${object.kind} ${object.name ?? ''}`.trimEnd(),
    labels,
    ports: containers.every(({ ports }) => ports) ? containers.flatMap(({ ports }) => ports ?? []) : undefined,
    isOpen,
    isInjected: [...keysOf(annotations), ...Object.keys(labels)].some((key) => /inject|sidecar|^dapr\.io/.test(key)),
    numbers: [
      ...new Set(
        texts
          .flatMap(textsIn)
          .join(' ')
          .replace(OTHER_HOST, '')
          .match(/\b\d{2,5}\b/g),
      ),
    ].map(Number),
    hasSilentContainer: containers.some(({ path, ports }) => path.at(-2) === 'containers' && ports?.length === 0),
    probes,
  };
}

/** Those that are written out. `isOpen` says that there may be more. */
export function labelsAt(parent: YamlNode | undefined, key = 'labels'): { labels: Labels; isOpen: boolean } {
  const node = nodeAt(parent, key);
  const entries = node?.type === 'map' ? node.entries : [];
  const known = entries.filter(({ value }) => value.type === 'scalar');
  return {
    labels: Object.fromEntries(known.map((entry) => [entry.key, spellingOf(entry.value)])),
    isOpen: node !== undefined && !isKnown(node),
  };
}

/** Undefined where an expression or a placeholder writes a part of them. */
function portsOf(container: Field): Port[] | undefined {
  const list = nodeAt(container.node, 'ports');
  if (container.node.type !== 'map' || (list && !isAbsent(list) && (list.type !== 'list' || !isKnown(list)))) {
    return undefined;
  }
  return fieldsAt(container, 'ports.*').map(({ node }) => portOf(node, 'containerPort'));
}

export function portOf(node: YamlNode, numberKey: string): Port {
  return {
    name: stringAt(node, 'name'),
    number: Number(portAt(node, numberKey)) || undefined,
    protocol: stringAt(node, 'protocol') ?? 'TCP',
  };
}

function probesOf(container: Field, declared: readonly Port[]): Probe[] {
  const name = stringAt(container.node, 'name') ?? '';
  return PROBE_PORTS.flatMap((pattern) => fieldsAt(container, pattern)).flatMap(({ path, node }) => {
    const port = portAt(node);
    // A probe of another host has nothing to do with the container's ports.
    const isElsewhere =
      typeof port === 'number' && nodeAt(container.node, ...path.slice(container.path.length, -1), 'host');
    return port === undefined || isElsewhere ? [] : { path, port, container: name, declared };
  });
}
