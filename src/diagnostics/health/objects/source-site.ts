// The field of a manifest that has to change, for a finding about the objects that were made of it.
import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../../model/finding';
import type { KubeObject } from '../../../model/object';
import type { Proposal } from '../../../model/rule';
import { nodeAt, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { changeTo } from '../../installs/links/near-miss';
import { memberOf } from '../../installs/members/member';
import { containersIn, podSpecOf } from '../../installs/members/pod-template';
import type { TrailFinding } from './trail';

export interface SourceSite {
  readonly path: Path;
  /** What stands there, as a sentence. */
  readonly message: string;
  readonly fixes?: readonly Proposal[];
}

/** Undefined if nothing in this manifest bears on the finding more than the rest does. */
export function siteOf(source: KubeObject, finding: TrailFinding): SourceSite | undefined {
  const { origin, object, code } = finding;
  if (origin && object?.kind === source.kind) {
    const { path, fixes } = origin.problem;
    // A manifest that was edited since it was applied needs no fix. The server fills in a port that is left out.
    const written = valueOf(nodeAt(source.root, ...path));
    const isAsApplied = written === undefined || isDeepStrictEqual(written, origin.value);
    return isAsApplied
      ? { path, message: 'It is set here.', fixes }
      : { path, message: "This differs from the cluster's." };
  }
  return code === 'reference-missing' ? referenceSite(source, finding) : podSite(source, finding);
}

function referenceSite(source: KubeObject, { facts = {} }: Finding): SourceSite | undefined {
  const { kind = '', name = '', key, meant } = facts;
  const references = memberOf(source, { isWhole: true }).references.filter(
    (one) => one.kind === kind && one.name === name,
  );
  const keyPath = references.flatMap(({ keys }) => keys).find((one) => one.key === key)?.path;
  const paths =
    references.length > 0 ? references.map((one) => one.path) : namesIn(nodeAt(source.root, 'spec'), name, ['spec']);
  const path = keyPath ?? paths[0];
  if (!path) return undefined;
  const changes = paths.flatMap((one) => changeTo(one, meant ?? '').changes);
  const fixes = meant && !key ? [{ ...changeTo(path, meant), changes }] : [];
  return { path, message: `This names ${keyPath ? `the key of ${kind}` : kind} ${name}.`, fixes };
}

/** Where a custom resource names the object, in a field such as `sourceRef.name` or `secretName`. */
function namesIn(node: YamlNode | undefined, name: string, path: Path): Path[] {
  if (node?.type === 'list') return node.items.flatMap((item, index) => namesIn(item, name, [...path, index]));
  if (node?.type === 'map') return node.entries.flatMap(({ key, value }) => namesIn(value, name, [...path, key]));
  const field = path.filter((step) => typeof step === 'string').join('.');
  return stringAt(node) === name && /(?:(?:Refs?|dependsOn)\.name|Name)$/.test(field) ? [path] : [];
}

function podSite(source: KubeObject, { code, facts = {}, message }: Finding): SourceSite | undefined {
  const podSpec = podSpecOf(source);
  if (!podSpec) return undefined;
  const containers = containersIn(podSpec);
  const container = containers.find(({ node }) => stringAt(node, 'name') === facts.container) ?? containers[0];
  const inContainer = (what: string, ...fields: Path[]): SourceSite | undefined => {
    const field = fields.find((path) => nodeAt(container?.node, ...path));
    const name = stringAt(container?.node, 'name') ?? '';
    const said = field ? `This sets the ${what} of container ${name}.` : `Container ${name} sets no ${what}.`;
    return container && { path: [...container.path, ...(field ?? ['name'])], message: said };
  };
  const inPod = (what: string, ...keys: string[]): SourceSite => {
    const key = keys.find((each) => nodeAt(podSpec.node, each));
    return {
      path: [...podSpec.path, ...(key ? [key] : [])],
      message: key ? `This sets the ${what}.` : `This sets no ${what}.`,
    };
  };
  if (facts.replicas) return { path: ['spec', 'replicas'], message: 'This sets the replicas.' };
  if (facts.setting) return settingSite(containers, facts.setting);
  const probes = [facts.probe, 'readiness', 'startup', 'liveness'].map((probe) => [`${probe ?? ''}Probe`]);
  switch (code) {
    case 'image-pull':
      return inContainer('image', ['image']);
    case 'oom-killed':
      return inContainer('memory limit', ['resources', 'limits', 'memory']);
    case 'probe-failed':
    case 'port-mismatch':
      return inContainer('probe', ...probes);
    case 'start-failed':
      return inContainer('command', ['command']);
    case 'pod-security':
      return inContainer('securityContext', ['securityContext']);
    case 'quota-exceeded':
    case 'evicted':
      return inContainer('resources', ['resources']);
    case 'unschedulable':
      if (message.includes('Insufficient')) return inContainer('requests', ['resources', 'requests'], ['resources']);
      if (/affinity|selector/.test(message)) return inPod('choice of nodes', 'nodeSelector', 'affinity');
      return message.includes('taint') ? inPod('tolerations', 'tolerations') : undefined;
    default:
      return undefined;
  }
}

/** Where a container is given this variable or flag. */
function settingSite(containers: ReturnType<typeof containersIn>, setting: string): SourceSite | undefined {
  const paths = containers.flatMap(({ node, path }) =>
    ['env', 'args', 'command'].flatMap((field) => {
      const list = nodeAt(node, field);
      const names = list?.type === 'list' ? list.items.map((item) => stringAt(item, 'name') ?? stringAt(item)) : [];
      const index = names.findIndex((name) => name?.split('=')[0] === setting);
      return index < 0 ? [] : [[...path, field, index]];
    }),
  );
  return paths[0] && { path: paths[0], message: `This sets ${setting}.` };
}
