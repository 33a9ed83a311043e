import type { Span, SpanEdit } from '../yaml/text';
import type { YamlDocument, YamlMap } from '../yaml/tree';
import type { ManifestCode } from './codes';
import type { Severity } from './finding';
import type { Target } from './target';

/** One Kubernetes object: a document, or an item of a `List`. */
export interface Manifest {
  readonly document: YamlDocument;
  readonly root: YamlMap;
  readonly apiVersion: string;
  readonly kind: string;
  /** A patch: what is written counts, what is missing does not. */
  readonly partial: boolean;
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

export type ManifestRule = (manifest: Manifest, target: Target) => readonly Problem[];
