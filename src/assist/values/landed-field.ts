import { choicesAt } from '../../diagnostics/manifests/built-in/check';
import type { Schema } from '../../model/target/schema';
import type { Target } from '../../model/target/target';
import { nodeAt, stringAt, type YamlMap, type YamlNode } from '../../yaml/tree';
import { nodeOf, withNodeAt } from '../../yaml/value';
import { fieldToComplete } from '../completion/open-fields';
import { schemaOfObject } from '../cursor';
import { GAP } from '../gap';
import { schemaAt } from './merged-schema';

type Steps = readonly (string | number)[];

/** The field of a Kubernetes object in which a value is printed. */
export interface LandedField {
  readonly kind: string;
  readonly path: Steps;
  readonly schema: Schema;
  /** What the value rules allow there, which OpenAPI may not say. */
  readonly choices?: readonly string[];
}

/** `written` is a value that the chart prints whole at `at`, and `within` leads from it to the one in question. */
export function landedField(
  { object, at }: { readonly object: YamlMap; readonly at: Steps },
  written: YamlNode,
  within: Steps,
  target: Target,
): LandedField | undefined {
  const root = at.length > 0 ? withNodeAt(object, at, written) : written;
  if (root.type !== 'map') return undefined;
  const path = [...at, ...within];
  const [map, key] = [nodeAt(root, ...path.slice(0, -1)), path.at(-1)];
  const ofObject = schemaOfObject(root, target);
  const isResourceList = map?.type === 'map' && (key === 'limits' || key === 'requests');
  const schema = isResourceList
    ? fieldToComplete(schemaAt(ofObject, path.slice(0, -1)), key, map, target)
    : schemaAt(ofObject, path);
  const gap = nodeOf(GAP);
  const choices = schema?.type === 'string' ? choicesAt(withNodeAt(root, path, gap), gap) : undefined;
  return schema && { kind: stringAt(root, 'kind') ?? '', path, schema, choices };
}
