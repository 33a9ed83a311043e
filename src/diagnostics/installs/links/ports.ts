// `port-mismatch`. A port's name must be declared. A number need not be, so it is doubted only on more evidence.
import type { Problem } from '../../../model/rule';
import type { Pods, Port } from '../../../model/target/held-objects';
import type { Path } from '../../../yaml/tree';
import { someOf } from '../../text/lists';
import { closestSpelling } from '../../text/spelling';
import type { Member } from '../members/member';
import type { PodTemplate } from '../members/pod-template';
import type { Content } from '../members/provided';
import type { Reference } from '../members/references';
import { type Selection, selects, type TargetPort } from '../members/selection';
import { isNearMiss } from '../members/spellings';
import type { Surroundings } from '../members/surroundings';
import { changeTo } from './near-miss';

/** A program that declares only such a port does its real work on another. */
const SIDE_PORT = /metric|health|probe|prom|debug|admin|status|monitor|ready|live/;
/** What Istio and Linkerd add, often by a label of the namespace. */
const MESH_PORT = /^(http-envoy-prom|linkerd-.+)$/;

export function checkBackendPort(
  { port, name, otherwise }: Reference,
  owner: string,
  contents: readonly Content[],
): Problem[] {
  if (!port || contents.length === 0 || contents.some(({ isOpen }) => isOpen)) return [];
  const ports = contents.flatMap((content) => content.ports ?? []);
  if (ports.some((one) => has(one, port.value))) return [];
  const inFront = ports.find(({ targetPort }) => targetPort === port.value);
  const near = (typeof port.value === 'string' ? inFront?.name : inFront?.number) ?? likeliest(port.value, ports);
  const wayOut = inFront
    ? `That is its targetPort; its own port is ${describe([inFront])}.`
    : `It has ${describe(ports)}.`;
  return [
    mismatch(port.path, port.value, `${owner} has no port ${port.value}, so ${otherwise}. ${wayOut}`, near, name),
  ];
}

/** `selected` are all the pods that the Service is for. */
export function checkTargetPorts(
  member: Member,
  selection: Selection,
  selected: readonly (Pods | PodTemplate)[],
  around: Surroundings,
): Problem[] {
  if (selected.some(({ ports }) => !ports)) return [];
  const declared = selected.flatMap(({ ports }) => ports ?? []);
  const owners = someOf(selected.map(({ owner }) => owner));
  return selection.targetPorts.flatMap((target): Problem[] => {
    const { path, port, protocol } = target;
    const fitting = declared.filter((one) => one.protocol === protocol);
    if (fitting.some((one) => has(one, port))) return [];
    const near = likeliest(port, fitting);
    if (typeof port === 'number') {
      if (!isLikelyWrong(member, selection, target, selected, around)) return [];
      const what = target.isWritten ? `port ${port}` : `port ${port}, since there is no targetPort`;
      const message = `Traffic goes to ${what}, but ${owners} declares only ${describe(declared)}.`;
      return [mismatch(path, port, message, near)];
    }
    const isInjected = MESH_PORT.test(port) || selected.some((pods) => 'isInjected' in pods && pods.isInjected);
    if (isInjected && !declared.some(({ name }) => name && isNearMiss(port, name))) return [];
    const other = declared.find(({ name }) => name === port);
    const fact = other
      ? `The port ${port} of ${owners} is ${other.protocol}, not ${protocol}`
      : `No container of ${owners} has a port named ${port}`;
    const wayOut = other
      ? 'Give both the same protocol.'
      : declared.length > 0
        ? `There is ${describe(declared)}.`
        : 'Declare it, or give its number.';
    return [mismatch(path, port, `${fact}, so this port gets no endpoints. ${wayOut}`, other ? undefined : near)];
  });
}

export function checkProbes({ pods }: Member): Problem[] {
  return (pods?.probes ?? []).flatMap(({ path, port, container, declared }): Problem[] => {
    if (declared.some((one) => has(one, port))) return [];
    if (typeof port === 'string') {
      // The kubelet reads a number in quotes as a number.
      if (/^\d+$/.test(port)) return [];
      const wayOut = declared.length > 0 ? `It has ${describe(declared)}.` : 'Declare it, or give its number.';
      const message = `Container ${container} has no port named ${port}, so the kubelet cannot call it. ${wayOut}`;
      return [mismatch(path, port, message, likeliest(port, declared))];
    }
    const isOpened = pods?.numbers.includes(port) === true || pods?.ports?.some((one) => has(one, port)) !== false;
    const [only] = declared.length === 1 && pods?.ports?.length === 1 && !pods.isInjected ? declared : [];
    const near =
      declared.find(({ number }) => isDigitSlip(port, number)) ??
      (port === 80 && !SIDE_PORT.test(only?.name ?? '') ? only : undefined);
    if (isOpened || !near) return [];
    return [
      mismatch(
        path,
        port,
        `This calls port ${port}, but container ${container} declares ${describe(declared)}.`,
        near.number,
      ),
    ];
  });
}

/** The pods declare one port, which no Service leads to, and nothing in them hints at the number that this one uses. */
function isLikelyWrong(
  member: Member,
  selection: Selection,
  { port, protocol, isWritten }: TargetPort,
  selected: readonly (Pods | PodTemplate)[],
  around: Surroundings,
): boolean {
  const [pods] = selected;
  if (!pods || selected.length > 1 || !('numbers' in pods) || pods.isInjected || selection.isHeadless) return false;
  if (pods.numbers.includes(Number(port)) || pods.probes.some((probe) => probe.port === port)) return false;
  const services = around.neighbours
    .flatMap((scope) => scope.selectorsFor(pods.labels))
    .flatMap((other) =>
      other.selection && around.mayBeIn(other, member.namespace) && selects(other.selection, pods.labels)
        ? other.selection
        : [],
    );
  const unused = (pods.ports ?? []).filter(
    (one) =>
      one.protocol === protocol &&
      !services.some(({ targetPorts }) => targetPorts.some((target) => has(one, target.port))),
  );
  if (unused.some(({ number }) => isDigitSlip(Number(port), number))) return true;
  const main = mainPorts(pods.ports ?? []);
  // A targetPort that is written out is more often meant, so it takes more to doubt it.
  const isAlone = selection.targetPorts.length === 1 && (isWritten ? pods.ports : main)?.length === 1;
  return isAlone && !pods.hasSilentContainer && main.some((one) => unused.includes(one));
}

/** Two digits swapped, or one dropped or doubled, as in 8008 or 808 for 8080. 443 and 8443 are both meant. */
function isDigitSlip(port: number, declared: number | undefined): boolean {
  const [a, b] = [String(port), String(declared)];
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  if (a.length === b.length)
    return (
      a.length > 2 &&
      Array.from(a).some((digit, at) => a.slice(0, at) + a.charAt(at + 1) + digit + a.slice(at + 2) === b)
    );
  return (
    short.length > 2 && Array.from(long).some((_, at) => at > 0 && long.slice(0, at) + long.slice(at + 1) === short)
  );
}

function mainPorts(ports: readonly Port[]): Port[] {
  return ports.filter(({ name = '' }) => !SIDE_PORT.test(name));
}

function has({ name, number }: Port, port: string | number): boolean {
  return name === port || number === port;
}

/** Of the same sort as what is written: a name for a name, a number for a number. */
function likeliest(written: string | number, ports: readonly Port[]): string | number | undefined {
  const [only] = [ports, mainPorts(ports)].find(({ length }) => length === 1) ?? [];
  if (typeof written === 'number') return (ports.find(({ number }) => isDigitSlip(written, number)) ?? only)?.number;
  return (
    closestSpelling(
      written,
      ports.flatMap(({ name }) => name ?? []),
    ) ?? only?.name
  );
}

function describe(ports: readonly Port[]): string {
  return someOf(ports.map(({ name, number }) => (name ? `${name} (${number ?? '?'})` : String(number))));
}

function mismatch(
  path: Path,
  port: string | number,
  message: string,
  near: string | number | undefined,
  service?: string,
): Problem {
  const facts = { port: String(port), service };
  return {
    code: 'port-mismatch',
    severity: 'warning',
    message,
    path,
    facts,
    fixes: near === undefined ? [] : [changeTo(path, near)],
  };
}
