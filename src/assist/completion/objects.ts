// Whole objects, for a document that has nothing in it yet.
import { firstOfEach } from '../../model/group-by';
import type { Target } from '../../model/target/target';
import { splitApiVersion } from '../../model/target/discovery';
import { nodeAt, stringAt, type YamlFile, type YamlNode } from '../../yaml/tree';
import { spellingOf } from '../../yaml/value';
import { escaped, literal, neededFields, Skeleton } from './skeleton';
import { type App, NEW_APP, STARTERS } from './starters';
import type { Suggestion } from './suggestion';
import { describeType, type KnownType, knownTypes } from './types';

/** The everyday kinds come first. Those that serve a workload are fitted to the nearest one above the offset. */
export function wholeObjects(file: YamlFile, offset: number, target: Target): Suggestion[] {
  const workload = file.documents.findLast((one) => one.offset < offset && podLabelsOf(one.document.root).length > 0);
  const root = workload?.document.root;
  const name = literal(stringAt(root, 'metadata', 'name') ?? 'app');
  const namespace = stringAt(root, 'metadata', 'namespace');
  const app = root ? appOf(root) : NEW_APP;

  const everyday = [...STARTERS.keys()];
  const rankOf = ({ apiVersion, kind, file }: KnownType): number => {
    const rank = everyday.indexOf(`${apiVersion} ${kind}`);
    return rank >= 0 ? rank : everyday.length + Number(file === undefined);
  };
  const types = knownTypes(target)
    .filter(({ verbs }) => !verbs || (verbs.includes('create') && verbs.includes('list')))
    .sort((a, b) => rankOf(a) - rankOf(b));
  return firstOfEach(types, ({ group, kind }) => `${group} ${kind}`).map((type) => {
    const head = [`apiVersion: ${literal(type.apiVersion)}`, `kind: ${literal(type.kind)}`, 'metadata:'];
    const place = namespace !== undefined && type.namespaced ? [`  namespace: ${literal(namespace)}`] : [];
    const body = STARTERS.get(`${type.apiVersion} ${type.kind}`)?.(app) ?? requiredOf(type, target);
    const snippet = [...head, `  name: \${1:${name}}`, ...place, ...(body ? [body] : []), '$0'].join('\n');
    return { label: type.kind, kind: 'snippet', detail: describeType(type), snippet };
  });
}

/** To ask the target for every kind's schema would fetch them all, so only the workspace's are used. */
function requiredOf({ apiVersion, group, kind, file }: KnownType, target: Target): string | undefined {
  const definition = file === undefined ? undefined : target.workspaceDefinitionOf(group, kind);
  const schema = definition?.schemaOf(splitApiVersion(apiVersion).version);
  const keys = schema && [...new Set(['spec', ...neededFields(schema)])];
  return (
    keys &&
    new Skeleton(
      schema,
      keys.filter((key) => !['apiVersion', 'kind', 'metadata'].includes(key)),
      1,
    ).text
  );
}

function appOf(workload: YamlNode): App {
  const port = nodeAt(workload, 'spec', 'template', 'spec', 'containers', 0, 'ports', 0);
  const [name, number] = [stringAt(port, 'name'), spellingOf(nodeAt(port, 'containerPort')) ?? ''];
  return {
    labels: podLabelsOf(workload).join('\n'),
    kind: literal(stringAt(workload, 'kind') ?? NEW_APP.kind),
    isUdp: stringAt(port, 'protocol') === 'UDP',
    port: name === undefined ? (/^\d+$/.exec(number)?.[0] ?? NEW_APP.port) : literal(name),
  };
}

function podLabelsOf(workload: YamlNode | undefined): string[] {
  const labels = nodeAt(workload, 'spec', 'selector', 'matchLabels');
  return (labels?.type === 'map' ? labels.entries : []).flatMap(({ key, value }) => {
    const text = value.type === 'unknown' ? escaped(value.source) : literal(spellingOf(value) ?? '');
    return `${literal(key)}: ${text}`;
  });
}
