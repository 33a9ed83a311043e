import { must, notNegative, required, unique, uniqueBy } from '../engine/checks';
import { warns, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { type Check, each, type Rules, type Violation } from '../engine/rules';
import { containersOf, eachContainer, portOf, protocolOf } from './containers/containers';

/** Elsewhere `$(NAME)` may be a tool's placeholder. In a variable's value it is Kubernetes' own reference. */
function writtenText({ node, text }: Field): string | undefined {
  return node?.type === 'unknown' && !node.source.includes('{') ? node.source : text;
}

/** A variable may build on its earlier value, as in `$(PATH):/opt/bin`. */
const hiddenVariables: Check = (env) => {
  const earlier = new Map<string, Field>();
  return env.items.flatMap((variable): Violation[] => {
    const [field, value] = [variable.get('name'), variable.get('value')];
    if (!field.isSet || field.text === undefined) return [];
    const hidden = earlier.get(field.text);
    earlier.set(field.text, variable);
    const reference = `$(${field.text})`;
    const text = writtenText(value);
    const replaces =
      text === undefined
        ? value.isUnset || variable.get('valueFrom').isSet
        : text === reference || !text.includes(reference);
    return hidden && replaces ? [{ field, demand: `must not repeat ${field.text} from ${hidden.label}` }] : [];
  });
};

/** An init container that is no sidecar has ended before the others start. */
function runningPorts(spec: Field): Field[] {
  return containersOf(spec)
    .filter((one) => one.parent?.key === 'containers' || one.get('restartPolicy').value === 'Always')
    .flatMap((container) => container.get('ports').items);
}

const repeatedPorts = uniqueBy(runningPorts, 'containerPort and protocol', (port) => [
  portOf(port.get('containerPort')),
  protocolOf(port),
  port.get('hostPort').value,
  port.get('hostIP').value,
]);

/** Two entries may publish one port on several host ports or addresses, if each says which. */
const overlappingPorts: Check = (spec) => {
  const firstOf = new Map<string, Field>();
  return runningPorts(spec).flatMap((field): Violation[] => {
    const parts = [portOf(field.get('containerPort')), protocolOf(field)];
    if (parts.includes(undefined)) return [];
    const first = firstOf.get(parts.join());
    if (!first) firstOf.set(parts.join(), field);
    if (!first) return [];
    const isInOneOnly = (key: string): boolean =>
      [first, field].some((port) => port.get(key).isUnset) &&
      [first, field].some((port) => port.get(key).isSet && port.get(key).value !== 0);
    const hostPort = portOf(field.get('hostPort'));
    const sharesHostPort = hostPort !== undefined && hostPort === portOf(first.get('hostPort'));
    const key = sharesHostPort ? 'hostIP' : 'hostPort';
    const demand = `must not repeat port ${String(parts[0])} with a ${key} in only one of the two entries`;
    return isInOneOnly(key) ? [{ field, demand }] : [];
  });
};

const repeatedPortNames = uniqueBy(
  (spec) => runningPorts(spec).map((port) => port.get('name')),
  'value',
  (name) => [name.isSet ? name.text : undefined],
);

const MERGES = 'kubectl apply may drop one of them, and server-side apply refuses the two.';

/** On a pod's spec: what the server takes, with a warning. */
export const podWarnings: Rules = [
  eachContainer({
    env: warns('The later one hides the earlier, and kubectl apply may drop both.', hiddenVariables),
    ports: each(
      warns(
        'It has no effect.',
        where((port) => port.get('hostPort').isUnset, { hostIP: must('come with a hostPort', ({ isSet }) => isSet) }),
      ),
    ),
  }),
  warns('A pod can listen on a port only once, and server-side apply refuses the two in one container.', repeatedPorts),
  warns('The entries overlap, and server-side apply refuses the two in one container.', overlappingPorts),
  warns('Services find only the first port of that name.', repeatedPortNames),
  {
    hostAliases: warns(MERGES, unique('[].ip')),
    imagePullSecrets: [warns(MERGES, unique('[].name')), warns('The entry has no effect.', each({ name: required }))],
    terminationGracePeriodSeconds: warns('The server takes it for 1.', notNegative),
  },
];
