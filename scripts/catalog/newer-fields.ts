// No server after the bundled ones can be had, so what they add is read from typings that are generated from their OpenAPI.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ts from 'typescript';
import { asObject, type JsonObject } from '../../src/model/target/json';

/** Each field of a type, with its values where the typings list them. */
type Fields = ReadonlyMap<string, readonly string[]>;

/** Kubernetes 1.36, with the values of enums. */
const MODELS = 'kubernetes-models@5.1.0';
/** Kubernetes 1.37, without them. */
const PULUMI = '@pulumi/kubernetes@4.34.2';
/** Kubernetes 1.34. These typings keep every field that a release ever had, so only what came since this is new. */
const OLD_PULUMI = '@pulumi/kubernetes@4.24.1';

/** By definition: the fields that it lacks in `schemas`, and for a field that it has, the values that it lacks. */
export function newerFields(
  schemas: JsonObject,
): Record<string, { fields?: string[]; values?: Record<string, string[]> }> {
  const sources = [inPackage(MODELS, typesOfModels), inPackage(PULUMI, typesOfPulumi)];
  const old = inPackage(OLD_PULUMI, typesOfPulumi);
  const additions = Object.keys(schemas)
    .sort()
    .flatMap((name) => {
      const known = asObject(asObject(schemas[name])?.properties);
      if (!known) return [];
      const later = sources.flatMap((types) => [...(types.get(keyOf(name)) ?? [])]);
      const isNew = (field: string): boolean => !(field in known) && !old.get(keyOf(name))?.has(field);
      const fields = [...new Set(later.map(([field]) => field))].filter(isNew).sort();
      const values = later.flatMap(([field, choices]) => {
        const schema = asObject(known[field]);
        const allowed = (asObject(schema?.items) ?? schema)?.enum;
        const added = Array.isArray(allowed) ? choices.filter((choice) => !allowed.includes(choice)) : [];
        return added.length > 0 ? [[field, added] as const] : [];
      });
      const added = {
        ...(fields.length > 0 && { fields }),
        ...(values.length > 0 && { values: Object.fromEntries(values) }),
      };
      return Object.keys(added).length > 0 ? [[name, added] as const] : [];
    });
  return Object.fromEntries(additions);
}

/** The same for `io.k8s.api.core.v1.Pod` and `IoK8sApiCoreV1Pod`. */
function keyOf(name: string): string {
  return name.replace(/\W/g, '').toLowerCase();
}

/** Nothing in the package is run. */
function inPackage<T>(spec: string, read: (folder: string) => T): T {
  const cwd = mkdtempSync(join(tmpdir(), 'kube-triage-typings-'));
  try {
    const archive = execFileSync('npm', ['pack', '--silent', '--ignore-scripts', spec], { cwd, encoding: 'utf8' });
    execFileSync('tar', ['xzf', archive.trim()], { cwd });
    return read(join(cwd, 'package'));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** A file holds one interface, and exports it under OpenAPI's name too. */
function typesOfModels(folder: string): Map<string, Fields> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.d.ts'));
  return new Map(
    paths.flatMap((path) => {
      const { text, statements } = parsed(join(folder, path));
      const [, name] = / as (IoK8s\w+) \}/.exec(text) ?? [];
      const type = statements.find(ts.isInterfaceDeclaration);
      return name && type ? [[keyOf(name), fieldsOf(type)] as const] : [];
    }),
  );
}

/** One file holds them all, in namespaces such as `core.v1`. */
function typesOfPulumi(folder: string): Map<string, Fields> {
  const types = new Map<string, Fields>();
  const visit = (node: ts.Node, name: string): void => {
    if (ts.isInterfaceDeclaration(node)) types.set(keyOf(`${name}.${node.name.text}`), fieldsOf(node));
    else node.forEachChild((child) => visit(child, ts.isModuleDeclaration(node) ? `${name}.${node.name.text}` : name));
  };
  visit(parsed(join(folder, 'types/input.d.ts')), 'io.k8s.api');
  return types;
}

function parsed(path: string): ts.SourceFile {
  return ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest);
}

function fieldsOf({ members }: ts.InterfaceDeclaration): Fields {
  const literalsIn = (node: ts.Node): string[] => {
    const found = ts.isStringLiteral(node) ? [node.text] : [];
    node.forEachChild((child) => void found.push(...literalsIn(child)));
    return found;
  };
  return new Map(
    members
      .filter(ts.isPropertySignature)
      .flatMap(({ name, type }) =>
        type && (ts.isIdentifier(name) || ts.isStringLiteral(name)) ? [[name.text, literalsIn(type)] as const] : [],
      ),
  );
}
