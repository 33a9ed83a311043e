import type { KubeObject } from '../../model/object';
import type { Problem } from '../../model/rule';
import { fieldOf, type Schema } from '../../model/target/schema';
import { entryOf, nameOfKey, type Path } from '../../yaml/tree';
import { checkSchema } from '../manifests/schema/validate';

const STRING: Schema = { type: 'string' };
const BOOLEAN: Schema = { type: 'boolean' };
/** Parts that kustomize alone judges. */
const ANY: Schema = {};
const STRING_MAP: Schema = { type: 'object', additionalProperties: STRING };

const list = (items: Schema): Schema => ({ type: 'array', items });
const all = (schema: Schema, keys: string): Record<string, Schema> =>
  Object.fromEntries(keys.split(' ').map((key) => [key, schema]));
const map = (...parts: Record<string, Schema>[]): Schema => ({
  type: 'object',
  properties: Object.fromEntries(parts.flatMap((part) => Object.entries(part))),
});

const OPTIONS = map(all(STRING_MAP, 'labels annotations'), all(BOOLEAN, 'disableNameSuffixHash immutable'));
const GENERATOR = {
  ...all(STRING, 'name namespace behavior env'),
  ...all(list(STRING), 'literals files envs'),
  options: OPTIONS,
};
const IDENTITY = all(STRING, 'group version kind name namespace');
const SELECTOR = map(IDENTITY, all(STRING, 'labelSelector annotationSelector'));
const SOURCE = map(IDENTITY, { fieldPath: STRING, options: ANY });
const TARGET = map({ select: SELECTOR, reject: list(SELECTOR), fieldPaths: list(STRING), options: ANY });

const KUSTOMIZATION = map(
  all(STRING, 'apiVersion kind namespace namePrefix nameSuffix'),
  all(STRING_MAP, 'commonLabels commonAnnotations openapi'),
  all(list(STRING), 'resources bases components crds configurations generators transformers validators'),
  all(list(STRING), 'patchesStrategicMerge buildMetadata'),
  all(list(map(all(STRING, 'path patch'), { target: SELECTOR, options: ANY })), 'patches patchesJson6902'),
  all(list(map(all(STRING, 'name newName newTag tagSuffix digest'))), 'images imageTags'),
  all(list(ANY), 'helmCharts helmChartInflationGenerator'),
  all(ANY, 'metadata sortOptions helmGlobals inventory'),
  {
    labels: list(map({ pairs: STRING_MAP, fields: list(ANY) }, all(BOOLEAN, 'includeSelectors includeTemplates'))),
    replicas: list(map({ name: STRING, count: { type: 'integer' } })),
    configMapGenerator: list(map(GENERATOR)),
    secretGenerator: list(map(GENERATOR, { type: STRING })),
    generatorOptions: OPTIONS,
    replacements: list(map(all(STRING, 'path sourceValue'), { source: SOURCE, targets: list(TARGET) })),
    vars: list(
      map({ name: STRING, objref: map(IDENTITY, { apiVersion: STRING }), fieldref: map({ fieldPath: STRING }) }),
    ),
  },
);

const SUCCESSORS = {
  bases: 'resources',
  commonLabels: 'labels',
  imageTags: 'images',
  patchesJson6902: 'patches',
  patchesStrategicMerge: 'patches',
  vars: 'replacements',
};

/** The fields of a kustomization file: those that kustomize refuses, and those that it has deprecated. */
export function checkKustomization(object: KubeObject): Problem[] {
  const named = { ...object, kind: object.kind || 'Kustomization' };
  const refused = checkSchema(named, KUSTOMIZATION, { custom: false }).filter(
    ({ code, path }) => code !== 'unknown-field' || !differsOnlyInCase(path),
  );
  const deprecated = Object.entries(SUCCESSORS).filter(([key]) => entryOf(object.root, key));
  return [
    // Unlike kubectl, kustomize refuses an unknown field that is null.
    ...refused.map((problem): Problem => ({ ...problem, severity: 'error' })),
    ...deprecated.map(([key, successor]): Problem => ({
      code: 'api-deprecated',
      severity: 'info',
      message: `kustomize has deprecated ${key} in favour of ${successor}. "kustomize edit fix${key === 'vars' ? ' --vars' : ''}" rewrites it.`,
      path: [key],
      on: 'key',
    })),
  ];
}

/** kustomize matches its keys as Go does, whatever their case. */
function differsOnlyInCase(path: Path): boolean {
  const key = path.at(-1);
  const schema = path
    .slice(0, -1)
    .reduce<Schema | undefined>(
      (above, step) => (typeof step === 'number' ? above?.items : fieldOf(above, nameOfKey(step))),
      KUSTOMIZATION,
    );
  return Object.keys(schema?.properties ?? {}).some(
    (field) => typeof key === 'string' && field.toLowerCase() === key.toLowerCase(),
  );
}
