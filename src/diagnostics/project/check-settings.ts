import { isReleaseName, RELEASE_NAME_ADVICE } from '../../model/install';
import type { KubeObject } from '../../model/object';
import type { Problem } from '../../model/rule';
import { parseVersion, VERSION_ADVICE } from '../../model/target/release';
import { itemsOf, nodeAt, type Path, stringAt, type YamlMap, type YamlNode } from '../../yaml/tree';
import { checkSchema } from '../manifests/schema/validate';
import { SETTINGS_SCHEMA } from './settings-schema';

/** What is wrong with `.kube-triage.yaml`. An error makes it unusable. `exists` takes a path as the file writes it. */
export function checkSettings(written: KubeObject, exists: (path: string) => boolean): Problem[] {
  const root = asSpelt(written.root);
  const ofSchema = checkSchema({ ...written, root, kind: 'The settings file' }, SETTINGS_SCHEMA, {
    custom: true,
    keepsStatus: true,
  });
  const problems = ofSchema.map((problem): Problem => ({ ...problem, severity: 'error' }));
  const demand = (path: Path, holds: (text: string) => boolean, message: string, isError = true): void => {
    const text = stringAt(root, ...path);
    if (!text || holds(text)) return;
    problems.push({ code: 'invalid-value', severity: isError ? 'error' : 'warning', message, path, on: 'value' });
  };
  const pathsOf = (...list: Path): Path[] => itemsOf(nodeAt(root, ...list)).map((_, index) => [...list, index]);

  // A snapshot or a baseline is named before it is first written.
  demand(['baseline'], exists, 'There is no such file yet. Write it with check --write-baseline.', false);
  for (const at of [[], ...pathsOf('overrides')]) {
    const version = [...at, 'kubernetesVersion'];
    demand(version, (text) => !!parseVersion(text), `This is no version of Kubernetes. ${VERSION_ADVICE}`);
    demand(version, () => !stringAt(root, ...at, 'snapshot'), 'Give kubernetesVersion or snapshot, not both.');
    demand([...at, 'snapshot'], exists, 'There is no such file yet. Write it with kube-triage snapshot.', false);
  }
  for (const at of pathsOf('charts')) {
    demand([...at, 'path'], (path) => exists(`${path}/Chart.yaml`), 'There is no Chart.yaml in this folder.');
    demand([...at, 'release'], isReleaseName, `This is no name for a release. ${RELEASE_NAME_ADVICE}`);
    for (const file of pathsOf(...at, 'values')) demand(file, exists, 'There is no such file.', false);
  }
  return problems;
}

/** Every setting is text, so `1.30` and `off` mean what they spell, and not a number and a boolean. */
export function asSpelt(map: YamlMap): YamlMap {
  const spelt = (node: YamlNode): YamlNode => {
    if (node.type === 'map') return asSpelt(node);
    if (node.type === 'list') return { ...node, items: node.items.map(spelt) };
    if (node.type === 'unknown') return { ...node, type: 'scalar', style: 'plain', value: node.source };
    return node.value === null ? node : { ...node, value: node.spelling ?? String(node.value) };
  };
  return { ...map, entries: map.entries.map((entry) => ({ ...entry, value: spelt(entry.value) })) };
}
