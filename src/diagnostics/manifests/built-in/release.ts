import { type Discovery, servedKind } from '../../../model/target/discovery';
import { minorOf } from '../../../model/target/release';

/**
 * Kinds that every server has served by default from a given minor version on, newest first. A rule with a newer `since`
 * or `until` needs a landmark here.
 */
const LANDMARKS = [
  [36, 'admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy'],
  [34, 'storage.k8s.io/v1', 'VolumeAttributesClass'],
  [33, 'networking.k8s.io/v1', 'ServiceCIDR'],
  [30, 'admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy'],
  [29, 'flowcontrol.apiserver.k8s.io/v1', 'FlowSchema'],
  [28, 'authentication.k8s.io/v1', 'SelfSubjectReview'],
  [24, 'storage.k8s.io/v1', 'CSIStorageCapacity'],
  [23, 'autoscaling/v2', 'HorizontalPodAutoscaler'],
] as const;

/** The lowest minor version that the server can have, going by the kinds that it serves. This costs no request. */
export function leastMinorVersion(discovery: Discovery | undefined): number {
  if (discovery?.basis.source === 'release') return minorOf(discovery.basis.version);
  const landmark = LANDMARKS.find(([, apiVersion, kind]) => servedKind(discovery, apiVersion, kind));
  return landmark?.[0] ?? 0;
}
