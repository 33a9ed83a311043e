import { exactlyOne, forbidden, must, refersTo, required, textMust, unique, uniqueBy } from '../engine/checks';
import { has, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt, fieldsAt } from '../engine/paths';
import { type Check, each, eachKey, eachValue, type Rules, since, type Violation } from '../engine/rules';
import { dnsLabel, subdomain } from '../fields/formats';
import { millisOf, notNegativeQuantity } from '../fields/quantities';
import { hugePagesNotAlone, isHugePages, requestsAndLimits } from '../fields/resources';
import { containersOf, eachContainer, inAllContainers } from './containers/containers';

const notAlsoWhole = must('not name a request of a claim that the container also takes whole', (claim) => {
  const { value } = claim.get('name');
  const isWhole = (other: Field): boolean => other.get('name').value === value && other.get('request').isUnset;
  return typeof value === 'string' && claim.get('request').isSet && fieldsAt(claim, '^.[]').some(isWhole);
});

/** On a pod's spec: the devices that it asks for, and its containers' shares of them. */
export const resourceClaims: Rules = since(
  34,
  {
    resourceClaims: [
      each(exactlyOne('resourceClaimName', 'resourceClaimTemplateName'), {
        name: [required, dnsLabel],
        resourceClaimName: subdomain,
        resourceClaimTemplateName: subdomain,
      }),
      unique('[].name'),
    ],
  },
  eachContainer({
    resources: {
      claims: [
        each({ name: required, request: dnsLabel }),
        uniqueBy(['[]'], 'name and request', (claim) => [claim.get('name').value, claim.get('request').value]),
        each(notAlsoWhole),
      ],
    },
  }),
  refersTo("one of the pod's resourceClaims", inAllContainers('resources.claims[].name'), ['resourceClaims[].name']),
);

const amountOf = (field: Field): number | undefined => (field.isSet ? millisOf(field) : undefined);

/** The least that the containers need at one time. An init container runs beside the sidecars before it. */
function peakRequest(spec: Field, resource: string, defaultsToLimit: boolean): number {
  const requestOf = (container: Field): number => {
    const request = fieldAt(container, 'resources.requests').get(resource);
    const limit = fieldAt(container, 'resources.limits').get(resource);
    return amountOf(defaultsToLimit && request.isUnset ? limit : request) ?? 0;
  };
  let [running, peak] = [0, 0];
  for (const container of spec.get('initContainers').items) {
    peak = Math.max(peak, running + requestOf(container));
    if (container.get('restartPolicy').value === 'Always') running += requestOf(container);
  }
  for (const container of spec.get('containers').items) running += requestOf(container);
  return Math.max(peak, running);
}

const coversContainers: Check = (spec) => {
  const isPod = fieldAt(spec, '^.kind').value === 'Pod';
  // In a Pod, unlike a template, a container's request defaults to its limit, and the pod's to what its containers
  // need. Huge pages must fit the pod's limit in both.
  const countsLimits = (bound: Field): boolean => isPod || isHugePages(bound);
  const limits = fieldsAt(spec, 'resources.limits.*').filter(countsLimits);
  return [...fieldsAt(spec, 'resources.requests.*'), ...limits]
    .filter(
      (bound) => Math.max(amountOf(bound) ?? Infinity, 0) < peakRequest(spec, String(bound.key), countsLimits(bound)),
    )
    .map((field) => ({ field, demand: "must not be less than what the pod's containers request together" }));
};

const limitsContainers: Check = (spec) =>
  fieldsAt(spec, 'containers[].resources.limits.*').flatMap((field): Violation[] => {
    const most = amountOf(fieldAt(spec, 'resources.limits').get(String(field.key))) ?? Infinity;
    return (amountOf(field) ?? 0) > most ? [{ field, demand: "must not be more than the pod's own limit" }] : [];
  });

/** A Pod takes over the cpu and memory that its containers ask for. */
function getsNoDefaults(resources: Field): boolean {
  const spec = fieldAt(resources, '^');
  if (fieldAt(spec, '^.kind').value !== 'Pod') return true;
  return spec.get('containers').isClosed && containersOf(spec).every((one) => one.get('resources').isUnset);
}

const podResourceList: Rules = [
  eachKey(textMust('be cpu, memory or hugepages-SIZE', (name) => /^(?:cpu|memory)$|^hugepages-/.test(name))),
  eachValue(notNegativeQuantity),
];

/** On a pod's spec: the resources of the pod as a whole. */
export const podResources: Rules = since(
  34,
  where(
    has('resources').holds,
    {
      resources: [
        { limits: podResourceList, requests: podResourceList, claims: forbidden },
        requestsAndLimits,
        where(getsNoDefaults, hugePagesNotAlone),
      ],
    },
    coversContainers,
    limitsContainers,
  ),
);
