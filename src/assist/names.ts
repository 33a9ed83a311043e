// Completion and go to definition where one object names another, or a key or a port of another.
import type { Member } from '../diagnostics/installs/members/member';
import type { Provider } from '../diagnostics/installs/members/member-index';
import type { Reference } from '../diagnostics/installs/members/references';
import { selects } from '../diagnostics/installs/members/selection';
import type { Surroundings } from '../diagnostics/installs/members/surroundings';
import type { Port } from '../model/target/held-objects';
import { nodeAt, type Path, type YamlNode } from '../yaml/tree';
import { GAP } from './gap';

export interface KnownName {
  /** A number, for a port that is given by its number. */
  readonly name: string | number;
  /** Such as `8080`, for a port. */
  readonly detail?: string;
  /** The URI of the file that has it. Absent for one that only the cluster has. */
  readonly uri?: string;
}

/** What a name in the text stands for. */
export interface Named {
  readonly member: Member;
  /** Where that member's object writes it. */
  readonly path: Path;
}

export function hasGap({ references, pods, selection }: Member): boolean {
  const ports = [...(pods?.probes ?? []), ...(selection?.targetPorts ?? [])].map(({ port }) => port);
  const names = references.flatMap(({ name, keys, port }) => [name, port?.value, ...keys.map(({ key }) => key)]);
  return [...ports, ...names].includes(GAP);
}

/** What may stand where the member has the gap, those of the nearest files first. */
export function namesForGap(member: Member, around: Surroundings): KnownName[] {
  const found = [
    ...member.references.flatMap((reference) => forReference(member, reference, around)),
    ...(member.pods?.probes ?? []).flatMap(({ port, declared }) => (port === GAP ? portNames(declared) : [])),
    ...(member.selection?.targetPorts.some(({ port }) => port === GAP)
      ? selectedBy(member, around).flatMap(({ pods, uri }) => portNames(pods?.ports ?? [], uri))
      : []),
  ];
  const first = new Map(found.toReversed().map((known) => [known.name, known]));
  return found.filter((known) => first.get(known.name) === known);
}

/** What the text at the offset names. `root` is the tree of the member's object. */
export function namedAt(member: Member, root: YamlNode, offset: number, around: Surroundings): Named[] {
  const isHere = (path: Path): boolean => {
    const span = nodeAt(root, ...path)?.span;
    return span !== undefined && span.start <= offset && offset <= span.end;
  };
  const { references, selection } = member;
  if (selection && [selection.path, ...selection.targetPorts.map(({ path }) => path)].some(isHere)) {
    return selectedBy(member, around).map((workload) => ({ member: workload, path: ['metadata', 'name'] }));
  }
  return references.flatMap((reference): Named[] => {
    const { kind, path, keys, port } = reference;
    const key = keys.find((one) => isHere(one.path))?.key;
    if (key === undefined && !isHere(path) && !(port && isHere(port.path))) return [];
    return (around.providersOf(reference, member) ?? []).map((provider) => ({
      member: provider.member,
      path: key !== undefined && provider.member.kind === kind ? ['data', key] : provider.path,
    }));
  });
}

function forReference(from: Member, reference: Reference, around: Surroundings): KnownName[] {
  const { kind, name, namespace, keys, port } = reference;
  if (name === GAP) {
    const written = (around.scopes ?? [around.install.own]).flatMap((scope) => scope.ofKind(kind));
    return [
      ...written
        .filter((provider) => around.reaches(provider, namespace))
        .map(({ name, member }) => ({ name, uri: member.uri })),
      ...[...(around.heldNames(reference) ?? [])].map((held) => ({ name: held })),
    ];
  }
  const wantsKey = keys.some(({ key }) => key === GAP);
  if (!wantsKey && port?.value !== GAP) return [];
  const providers = around.providersOf(reference, from) ?? [];
  const contents: readonly Partial<Provider>[] = providers.length > 0 ? providers : around.heldContent(reference);
  return contents.flatMap(({ keys: own = [], ports = [], member }): KnownName[] => {
    const uri = member?.uri;
    if (wantsKey) return own.map((key) => ({ name: key, uri }));
    return port?.path.at(-1) === 'name'
      ? portNames(ports, uri)
      : ports.flatMap((one) => (one.number ? { name: one.number, detail: one.name, uri } : []));
  });
}

function selectedBy({ selection, namespace }: Member, around: Surroundings): readonly Member[] {
  if (!selection) return [];
  const isSelected = (other: Member): boolean =>
    around.mayBeIn(other, namespace) && selects(selection, other.pods?.labels ?? {});
  return around.nearest((scope) => scope.candidatesFor(selection).filter(isSelected)) ?? [];
}

function portNames(ports: readonly Port[], uri?: string): KnownName[] {
  return ports.flatMap(({ name, number }) => (name ? { name, detail: number?.toString(), uri } : []));
}
