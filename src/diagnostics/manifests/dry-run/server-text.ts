// What the API server and its webhooks write about an object: where in the object it points, and what may be shown.
import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import { podSpecPath } from '../../../model/workloads';
import { itemsOf, nodeAt, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { maskSecrets } from '../../text/secrets';

const MAX_MESSAGE = 1000;
const DOTTED_PATH = /(?<![\w-])(?:spec|metadata|data|stringData|rules|subjects)(?:\.[\w-]+|\[[^\]\s]{1,253}\])+/;

export type Place = Pick<Problem, 'path' | 'on'>;

/** The deepest part of a path such as `spec.ports[0].port` or `data[a.b]` that is written, else the kind. */
export function placeOfField({ kind, root }: KubeObject, field: string): Place {
  // The server has moved a Secret's stringData into its data by the time that it validates.
  const key = kind === 'Secret' ? /^data\[(.+)\]$/.exec(field)?.[1] : undefined;
  if (key !== undefined && nodeAt(root, 'stringData', key)) return { path: ['stringData', key], on: 'key' };
  let node: YamlNode | undefined = root;
  const path: (string | number)[] = [];
  for (const [, bracketed, plain] of field.matchAll(/\[([^[\]]*)\]|([^.[\]]+)/g)) {
    const name = (bracketed ?? plain ?? '').replace(/^"(.*)"$/, '$1');
    const step: string | number = node.type === 'list' ? Number(name) : name;
    node = nodeAt(node, step);
    if (!node) break;
    path.push(step);
  }
  return path.length > 0 ? { path, on: 'key' } : { path: ['kind'], on: 'value' };
}

/** A webhook, a policy or a decoder names a field, if at all, in its prose. */
export function placeInProse(object: KubeObject, text: string): Place {
  const inPod = text.includes('PodSecurity') ? podSecurityPath(object, text) : undefined;
  if (inPod) return { path: inPod, on: 'key' };
  const field =
    /^([a-z][^\s:]*): /.exec(text)?.[1] ??
    DOTTED_PATH.exec(text)?.[0] ??
    /\bpath (\/[\w/-]+)/.exec(text)?.[1]?.replaceAll('/', '.');
  return placeOfField(object, field ?? '');
}

/** The first setting that Pod Security names and the pod writes, else the container that it names, else the pod. */
function podSecurityPath(object: KubeObject, text: string): Path | undefined {
  const podSpec = podSpecPath(object);
  if (!podSpec) return undefined;
  const itemsNamed = (list: string): Path[] =>
    itemsOf(nodeAt(object.root, ...podSpec, list)).flatMap((item, index) =>
      text.includes(`"${stringAt(item, 'name') ?? ''}"`) ? [[...podSpec, list, index]] : [],
    );
  const items = ['initContainers', 'containers', 'volumes'].flatMap(itemsNamed);
  const settings = [...text.matchAll(/\b([a-zA-Z][\w.]{0,80})=/g)].flatMap(([, field = '']) =>
    [...items, podSpec].map((owner) => [...owner, ...field.split('.')]),
  );
  return (
    [...settings, ...items.map((item) => [...item, 'name'])].find((path) => nodeAt(object.root, ...path)) ?? podSpec
  );
}

/** Without secret values, and without the dumps of whole structures, which may hold those of the live object. */
export function shown(object: KubeObject, text: string): string {
  const brief = withoutSecretValues(object, text)
    .replace(/Invalid value: (?:[[{&]|map\[|\w+\.\w+\{).*[\]}]: /s, 'Invalid value: ')
    .replace(/\n(?:@@ |\s*&?core\.\w+\{).*/s, '');
  return maskSecrets(brief).slice(0, MAX_MESSAGE);
}

/** A webhook may quote what it was sent. */
function withoutSecretValues({ kind, root }: KubeObject, message: string): string {
  if (kind !== 'Secret') return message;
  const valuesOf = (key: string): string[] => {
    const map = nodeAt(root, key);
    return map?.type === 'map' ? map.entries.flatMap(({ value }) => stringAt(value) ?? []) : [];
  };
  const forms = [
    ...valuesOf('data').flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    ...valuesOf('stringData').flatMap((value) => [value, Buffer.from(value).toString('base64')]),
  ];
  return forms
    .flatMap((form) => [form.trim(), JSON.stringify(form).slice(1, -1)])
    .filter((form) => form.length >= 4)
    .sort((a, b) => b.length - a.length)
    .reduce((text, form) => text.replaceAll(form, '***'), message);
}
