import type { Problem } from '../../../model/rule';
import { isAbsent, itemsOf, nodeAt, nodesAlong, stringAt, type YamlMap, type YamlNode } from '../../../yaml/tree';

const POD_SPECS = ['spec', 'template.spec', 'spec.template.spec', 'spec.jobTemplate.spec.template.spec'];

/** Unless a feature gate is on, the server decodes an image volume and its mounts, then drops them unvalidated. */
export function softenedInImageVolumes(problems: Problem[], root: YamlMap): Problem[] {
  if (problems.length === 0) return problems;
  const dropped = new Set(POD_SPECS.flatMap((path) => imageVolumesAndMounts(nodeAt(root, ...path.split('.')))));
  const isDropped = ({ code, path }: Problem): boolean =>
    (code === 'missing-field' || code === 'invalid-value') && nodesAlong(root, path).some((node) => dropped.has(node));
  return problems.map((problem) => (isDropped(problem) ? { ...problem, severity: 'warning' } : problem));
}

function imageVolumesAndMounts(podSpec: YamlNode | undefined): YamlNode[] {
  const volumes = itemsOf(nodeAt(podSpec, 'volumes')).filter((volume) => !isAbsent(nodeAt(volume, 'image')));
  const names = new Set(volumes.map((volume) => stringAt(volume, 'name')));
  const mounts = ['containers', 'initContainers']
    .flatMap((key) => itemsOf(nodeAt(podSpec, key)))
    .flatMap((container) => itemsOf(nodeAt(container, 'volumeMounts')));
  return [...volumes, ...mounts.filter((mount) => names.has(stringAt(mount, 'name')))];
}
