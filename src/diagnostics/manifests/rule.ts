import type { Span, SpanEdit } from '../../yaml/text';
import type { YamlDocument, YamlMap } from '../../yaml/tree';
import type { ManifestCode } from '../codes';
import type { Basis, Discovery } from '../discovery';
import type { Severity } from '../finding';
import type { Schema } from './schema/schema';

/** One Kubernetes object: a document, or an item of a `List`. */
export interface Manifest {
  readonly document: YamlDocument;
  readonly root: YamlMap;
  readonly apiVersion: string;
  readonly kind: string;
  /** A patch: what is written counts, what is missing does not. */
  readonly partial: boolean;
}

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
}

export interface ManifestFacts {
  readonly catalog: Catalog;
  workspaceDefinitionOf(group: string, kind: string): WorkspaceDefinition | undefined;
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
  schemaOf(version: string): Schema | undefined;
}

/** A finding before it is placed in its file: spans count from the start of the document. */
export interface Problem {
  readonly code: ManifestCode;
  readonly severity: Severity;
  readonly message: string;
  readonly span: Span;
  readonly facts?: Readonly<Record<string, string>>;
  readonly fixes?: readonly DocumentFix[];
}

export interface DocumentFix {
  readonly title: string;
  readonly edits: readonly SpanEdit[];
  readonly safe: boolean;
}

export type ManifestRule = (manifest: Manifest, facts: ManifestFacts) => readonly Problem[];
