import type { Severity } from '../../../model/finding';
import { itemsOf, nodeAt, stringAt } from '../../../yaml/tree';
import type { Place } from './place';

// The server never validates a built-in kind against its OpenAPI. Go code repeats most of its `required` and `enum`,
// and these tables hold the rest. A cluster test tries every such field on real servers, and keeps them true.

/** OpenAPI requires these, but the server takes their zero value or gives them a default. */
const OPTIONAL = fieldsOf({
  Binding: 'target',
  ControllerRevision: 'revision',
  CSIDriver: 'spec',
  CSINode: 'spec',
  CSINodeSpec: 'drivers',
  CustomResourceDefinitionVersion: 'served storage',
  DeviceClass: 'spec',
  EndpointSlice: 'endpoints',
  Event: 'involvedObject metadata',
  ForZone: 'name',
  HTTPHeader: 'value',
  ISCSIPersistentVolumeSource: 'lun',
  ISCSIVolumeSource: 'lun',
  LimitRangeSpec: 'limits',
  NetworkPolicySpec: 'podSelector',
  PodFailurePolicy: 'rules',
  PodFailurePolicyOnPodConditionsPattern: 'status',
  PreferredSchedulingTerm: 'preference',
  PriorityClass: 'value',
  ResourceClaim: 'spec',
  ResourceClaimTemplate: 'spec',
  ResourceClaimTemplateSpec: 'spec',
  ResourcePool: 'generation',
  RoleRef: 'apiGroup',
  ScaleIOPersistentVolumeSource: 'secretRef',
  ScaleIOVolumeSource: 'secretRef',
  StatefulSetSpec: 'serviceName',
  Sysctl: 'value',
  TokenRequest: 'audience',
});

/** At and below these, some servers do not look: a feature gate drops the field, or nothing validates it. */
const DOUBTFUL = fieldsOf({
  Binding: 'metadata',
  Container: 'resizePolicy restartPolicyRules',
  CustomResourceDefinitionVersion: 'selectableFields',
  Device: 'consumesCounters nodeSelector taints',
  EnvVarSource: 'fileKeyRef',
  JobSpec: 'selector successPolicy',
  JSONSchemaProps: 'additionalItems',
  JSONSchemaPropsOrArray: 'additionalItems',
  Lifecycle: 'stopSignal',
  LifecycleHandler: 'sleep',
  MetricIdentifier: 'selector',
  MetricSpec: 'containerResource',
  NodeSpec: 'configSource',
  PersistentVolumeClaimSpec: 'dataSource dataSourceRef',
  PodAffinityTerm: 'namespaceSelector',
  PodSpec: 'ephemeralContainers resourceClaims',
  ResourceAttributes: 'fieldSelector labelSelector',
  ResourceRequirements: 'claims',
  ResourceSliceSpec: 'sharedCounters',
  SecurityContext: 'procMount',
  StatefulSetSpec: 'volumeClaimTemplates',
  TopologySpreadConstraint: 'labelSelector',
  Volume: 'image',
  VolumeProjection: 'clusterTrustBundle podCertificate',
});

/** At and below these, servers look only from this minor version on. */
const ENFORCED_SINCE = new Map([
  ['PodSecurityContext.supplementalGroupsPolicy', 33],
  ['StatefulSetSpec.template', 34],
]);

/** What a missing required field means. Nothing, where the server is known to take the object. */
export function requiredSeverity(place: Place, key: string): Severity | undefined {
  if (place.native) return OPTIONAL.has(fieldName(place, key)) ? undefined : nativeSeverity(place);
  if (!place.parent && key === 'status') return undefined;
  return place.schema.hidesDefaults ? 'warning' : 'error';
}

export function enumSeverity(place: Place): Severity | undefined {
  return place.native ? nativeSeverity(place) : 'error';
}

function nativeSeverity(place: Place): Severity | undefined {
  let severity: Severity = 'error';
  let since = 0;
  for (let at: Place | undefined = place; at; at = at.parent) {
    const { parent, step, schema, native } = at;
    // The status and the metadata of a template are only decoded.
    if (step === 'status' && schema.properties) return undefined;
    if (step === 'metadata' && parent?.parent) return undefined;
    const field = parent && typeof step === 'string' ? fieldName(parent, step) : '';
    since = Math.max(since, ENFORCED_SINCE.get(field) ?? 0);
    const doubtful = DOUBTFUL.has(field) || since > (at.minorVersion ?? Infinity);
    if (doubtful || isReplacedVolume(at) || (native && !isMeasured(schema.definition))) severity = 'warning';
  }
  return severity;
}

/** A StatefulSet's volume gives way to the claim template of the same name. */
function isReplacedVolume({ node, parent: volumes }: Place): boolean {
  if (volumes?.step !== 'volumes') return false;
  const claims = itemsOf(nodeAt(volumes.parent?.parent?.parent?.node, 'volumeClaimTemplates'));
  return claims.some((claim) => stringAt(claim, 'metadata', 'name') === stringAt(node, 'name'));
}

/** The tables say nothing of aggregated APIs, or of versions that are not yet stable. */
function isMeasured(definition: string | undefined): boolean {
  return definition === undefined || /^io\.k8s\.(?!.*\.v\d+(alpha|beta)\d+\.)/.test(definition);
}

function fieldName({ schema: { definition = '' } }: Place, key: string): string {
  return `${definition.slice(definition.lastIndexOf('.') + 1)}.${key}`;
}

function fieldsOf(table: Record<string, string>): Set<string> {
  return new Set(Object.entries(table).flatMap(([type, keys]) => keys.split(' ').map((key) => `${type}.${key}`)));
}
