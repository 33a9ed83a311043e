import type { YamlMap } from '../../yaml/tree';
import type { Basis, Discovery } from './discovery';
import type { Schema } from './schema';

/** What is known of one cluster. Every answer is immediate, and `undefined` means unknown, never absent. */
export interface Catalog {
  readonly discovery: Discovery | undefined;
  schemaOf(apiVersion: string, kind: string): Schema | undefined;
  /** Where the version's schemas came from, which need not be where discovery did. */
  schemaBasisOf(apiVersion: string): Basis | undefined;
  /** The cluster's CRD for the kind, where the user may read it. */
  definitionOf(group: string, kind: string): Definition | undefined;
  /** The server's own warning for a version that is served but deprecated. */
  deprecationOf(apiVersion: string, kind: string): string | undefined;
  /** For a release that is not bundled: the catalogs of the nearest that are, the older first. */
  readonly nearest?: readonly Catalog[];
}

/** What objects are judged against: a catalog, and the CRDs that the user's own files would add to it. */
export interface Target extends Catalog {
  workspaceDefinitionOf(group: string, kind: string): WorkspaceDefinition | undefined;
  /** Every CRD of the user's files. Asking has them all read. */
  workspaceDefinitions?(): readonly (Definition & { readonly file: string })[] | undefined;
  /** What the object would update. Asking may cost a request. */
  storedCopyOf?(object: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly namespace?: string;
    readonly root: YamlMap;
  }): StoredCopy | undefined;
}

/** An object as a cluster holds it. */
export interface StoredCopy {
  readonly root: YamlMap;
  readonly context: string;
  minorVersion(): number | undefined;
}

/** A CustomResourceDefinition. */
export interface Definition {
  readonly group: string;
  readonly kind: string;
  readonly resource: string;
  readonly namespaced: boolean;
  readonly versions: readonly DefinitionVersion[];
}

export interface DefinitionVersion {
  readonly name: string;
  readonly served: boolean;
  readonly storage: boolean;
  readonly deprecated: boolean;
  readonly deprecationWarning?: string;
  /** Of its scale subresource. */
  readonly specReplicasPath?: string;
}

export interface WorkspaceDefinition extends Definition {
  readonly uri: string;
  /** The file as a message names it. */
  readonly file: string;
  /** Written as apiextensions.k8s.io/v1beta1. */
  readonly legacy: boolean;
  schemaOf(version: string): Schema | undefined;
}
