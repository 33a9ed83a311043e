// The objects that are there once an object is applied: itself, and those that its controller is known to make of it.
import type { KubeObject } from '../../../model/object';
import type { Port } from '../../../model/target/held-objects';
import { nodeAt, type Path, stringAt, type YamlMap, type YamlNode } from '../../../yaml/tree';
import { isKnown } from '../../../yaml/value';
import { fieldsAt, keysOf, portAt } from './fields';
import { portOf } from './pod-template';

export interface Provided {
  readonly kind: string;
  readonly name: string;
  /** Where the name is written. */
  readonly path: Path;
  /** It is copied into any namespace. */
  readonly isEverywhere?: boolean;
  /** Of a ConfigMap or a Secret. */
  readonly keys?: readonly string[];
  /** Of a Service. */
  readonly ports?: readonly ServicePort[];
  /** It may have more keys or ports than these. */
  readonly isOpen: boolean;
}

export type Content = Pick<Provided, 'keys' | 'ports' | 'isOpen' | 'isEverywhere'>;

interface ServicePort extends Port {
  readonly targetPort?: string | number;
}

/** What is made, and the fields that may name it. The first that is written counts. */
type Maker = readonly [made: string, ...names: string[]];

const OWN_NAME = 'metadata.name';

/** By the maker's kind. */
const MAKERS = new Map<string, readonly Maker[]>([
  ['Certificate', [['Secret', 'spec.secretName']]],
  ['ExternalSecret', [['Secret', 'spec.target.name', OWN_NAME]]],
  ['ClusterExternalSecret', [['Secret', 'spec.externalSecretSpec.target.name', 'spec.externalSecretName', OWN_NAME]]],
  ['SealedSecret', [['Secret', OWN_NAME]]],
  ['SecretProviderClass', [['Secret', 'spec.secretObjects.*.secretName']]],
  ['SopsSecret', [['Secret', 'spec.secretTemplates.*.name']]],
  ['OnePasswordItem', [['Secret', OWN_NAME]]],
  ...['Static', 'Dynamic', 'PKI'].map((type) => [`Vault${type}Secret`, [['Secret', 'spec.destination.name']]] as const),
  [
    'Bundle',
    [
      ['ConfigMap', OWN_NAME],
      ['Secret', OWN_NAME],
    ],
  ],
  ['PersistentVolume', [['StorageClass', 'spec.storageClassName']]],
  [
    'Kustomization',
    [
      ['ConfigMap', 'configMapGenerator.*.name'],
      ['Secret', 'secretGenerator.*.name'],
    ],
  ],
]);
const COPIED_EVERYWHERE = ['ClusterExternalSecret', 'Bundle'];
/** The annotations with which Reflector, kubernetes-replicator and kubed copy an object to other namespaces. */
const COPIES = /reflection-auto-enabled$|\/replicate-to|^kubed\.appscode\.com\/sync$/;
/** Those with which a controller or an operator is asked to fill it. */
const FILLS = /inject-ca|direct-injection|generat|replicate-from|reflects|service-account\.name/;

export function providedBy({ kind, root }: KubeObject, group: string): Provided[] {
  const name = stringAt(root, 'metadata', 'name');
  const itself = name ? [{ kind, name, path: ['metadata', 'name'], ...contentOf(root, group === '' ? kind : '') }] : [];
  const made = (MAKERS.get(kind) ?? []).flatMap(([madeKind, ...patterns]) => {
    const written = patterns
      .map((pattern) => fieldsAt({ path: [], node: root }, pattern))
      .find(({ length }) => length > 0);
    return (written ?? []).flatMap(({ path, node }): Provided[] => {
      const madeName = stringAt(node);
      const isEverywhere = COPIED_EVERYWHERE.includes(kind);
      return madeName ? [{ kind: madeKind, name: madeName, path, isEverywhere, ...madeKeys(root, kind) }] : [];
    });
  });
  return [...itself, ...made];
}

/** Whether all that a custom resource of this kind makes is in `providedBy`. */
export function isKnownMaker(kind: string): boolean {
  return MAKERS.has(kind);
}

/** Also of an object that was read from the cluster. */
export function contentOf(root: YamlNode, kind: string): Content {
  if (kind === 'Service') {
    const ports = fieldsAt({ path: [], node: root }, 'spec.ports.*').map(({ node }) => node);
    return {
      ports: ports.map((node) => ({ targetPort: portAt(node, 'targetPort'), ...portOf(node, 'port') })),
      isOpen: ports.length === 0 || !ports.every(isKnown) || stringAt(root, 'spec', 'type') === 'ExternalName',
    };
  }
  if (kind !== 'ConfigMap' && kind !== 'Secret') return { isOpen: true };
  const maps = ['data', 'stringData', 'binaryData'].map((key) => nodeAt(root, key));
  const marks = ['annotations', 'labels'].flatMap((key) => keysOf(nodeAt(root, 'metadata', key)));
  const keys = maps.flatMap(keysOf);
  return {
    keys,
    // An empty one is there to be filled.
    isOpen: keys.length === 0 || maps.some((map) => map?.type === 'unknown') || marks.some((key) => FILLS.test(key)),
    isEverywhere: marks.some((key) => COPIES.test(key)),
  };
}

function madeKeys(root: YamlMap, kind: string): Pick<Provided, 'keys' | 'isOpen'> {
  const spec = nodeAt(root, 'spec');
  if (kind === 'SealedSecret') {
    const keys = [nodeAt(spec, 'encryptedData'), nodeAt(spec, 'template', 'data')].flatMap(keysOf);
    return { keys, isOpen: keys.length === 0 };
  }
  if (kind === 'ExternalSecret' && !nodeAt(spec, 'target', 'template')) {
    const keys = fieldsAt({ path: [], node: root }, 'spec.data.*.secretKey').flatMap(
      ({ node }) => stringAt(node) ?? [],
    );
    const isMerged = stringAt(spec, 'target', 'creationPolicy') === 'Merge';
    return { keys, isOpen: keys.length === 0 || isMerged || nodeAt(spec, 'dataFrom') !== undefined };
  }
  return { keys: kind === 'Certificate' ? ['tls.crt', 'tls.key', 'ca.crt'] : undefined, isOpen: true };
}
