import { type ComparedField, membersOf } from './compared-field';
import { type Difference, differencesIn } from './differences';
import type { Frozen, UpdateRule } from './frozen';

export const service: UpdateRule = (object) => {
  const spec = object.get('spec');
  const [type, liveType] = [spec.get('type').merged, spec.get('type').live];
  // An ExternalName has no address, so one that comes or goes is no change.
  if (type === undefined || type === 'ExternalName' || liveType === 'ExternalName') return [];
  const frozen = [addresses(spec, type)];
  if (type !== 'LoadBalancer' || liveType !== 'LoadBalancer') return frozen;

  const policy = spec.get('externalTrafficPolicy');
  const hasHealthCheck = policy.live === 'Local' && policy.merged === 'Local';
  const advice = 'delete the Service and apply it again, which replaces its load balancer';
  return [
    ...frozen,
    {
      differences: differencesIn(spec.get('loadBalancerClass')),
      rule: "a load balancer's class cannot change",
      advice,
    },
    {
      differences: hasHealthCheck ? reassigned(spec.get('healthCheckNodePort')) : [],
      rule: "a load balancer's healthCheckNodePort cannot change",
      advice,
    },
  ];
};

function addresses(spec: ComparedField, type: unknown): Frozen {
  const clusterIP = spec.get('clusterIP');
  const isHeadless = clusterIP.live === 'None';
  const advice = 'delete the Service and apply it again';
  const differences = [clusterIP, ...itemsOf(spec.get('clusterIPs'))].flatMap(reassigned);
  if (differences.length > 0) return { differences, rule: "a Service's cluster IP cannot change", advice };
  if (!isHeadless) {
    const primary = itemsOf(spec.get('ipFamilies')).slice(0, 1);
    return { differences: primary.flatMap(reassigned), rule: "a Service's first IP family cannot change", advice };
  }
  return {
    differences: type === 'NodePort' || type === 'LoadBalancer' ? [{ at: spec.get('type'), how: 'changed' }] : [],
    rule: `a headless Service cannot get the cluster IP that a ${String(type)} needs`,
    advice,
  };
}

/** The server keeps what it has allocated when a manifest leaves it out or empty. */
function reassigned(at: ComparedField): Difference[] {
  return at.field.value && at.live ? differencesIn(at) : [];
}

function itemsOf(list: ComparedField): ComparedField[] {
  const { items, isClosed } = list.field;
  if (!isClosed || items.some(({ node }) => node?.conditional)) return [];
  return items.map((item, index) => list.item(item, membersOf(list.live)[index], undefined));
}
