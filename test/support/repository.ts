import { ClusterCatalog } from '../../src/cluster/targets/catalog';
import { ManifestJob } from '../../src/jobs/check/check-job';
import { Workspace } from '../../src/sources/workspace';
import { applyTextEdits, Lines } from '../../src/yaml/text';
import { memoryFiles, ROOT } from './memory-files';
import { dedent } from './screen';

/** Shared, since linking the bundled schemas takes a moment. */
const bundled = new ClusterCatalog({ signal: new AbortController().signal });

/** Each finding as the user sees it: `error unknown-field 7: imag`, with the line and the underlined text. */
export function squiggles(text, findings) {
  const lines = new Lines(text);
  return findings.map(({ severity, code, range }) => {
    const { start, end } = lines.spanOf(range);
    return `${severity} ${code} ${range.start.line + 1}: ${text.slice(start, end)}`;
  });
}

/** Files by their path, checked against the bundled catalog unless a cluster's is given. */
export function repository(files, { catalog = bundled, connection = undefined, namespace = undefined } = {}) {
  const texts = Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [path, dedent(text)]));
  const workspace = new Workspace(memoryFiles(texts));
  const defaultNamespace = { name: namespace ?? 'default', certainty: namespace ? 'named' : 'context' };
  const job = new ManifestJob({
    catalog,
    connection,
    workspace,
    defaultNamespace,
    signal: new AbortController().signal,
  });
  const source = (path) => ({ uri: `${ROOT}/${path}`, text: texts[path] });
  const findings = async (path, options = {}) => (await job.check({ ...source(path), ...options })).findings;
  return {
    workspace,
    job,
    source,
    findings,
    squiggles: async (path, options = {}) => squiggles(texts[path], await findings(path, options)),
    fixed: async (path) => applyTextEdits(texts[path], await job.fixAll(source(path))),
    write(path, text) {
      if (text === undefined) delete texts[path];
      else texts[path] = dedent(text);
      workspace.changed(`${ROOT}/${path}`);
    },
  };
}

export function squigglesOf(text, options = {}) {
  return repository({ 'file.yaml': text }).squiggles('file.yaml', options);
}

/** A CRD for the kind in example.com. `versions` gives each version's own fields, and `spec` the fields of its spec. */
export function definitionOf(kind, versions, { group = 'example.com', spec = { size: { type: 'integer' } } } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schemaOf = (properties) => ({
    openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
  });
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: Object.entries<{ spec?: object }>(versions).map(([name, { spec: own = spec, ...fields }], index) => ({
        name,
        served: true,
        storage: index === 0,
        schema: schemaOf(own),
        ...fields,
      })),
    },
  };
}
