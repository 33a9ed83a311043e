/** What becomes of a file on its way to a cluster. */
export interface FileUse {
  /**
   * An `input` is read by a tool and never sent: a values file, a plugin's settings, a ConfigMap's data, an assertion.
   */
  readonly as: 'manifest' | 'template' | 'patch' | 'input' | 'kustomization';
  /** For a kustomization: the paths, as it writes them, that lead nowhere. */
  readonly missing?: readonly string[];
  /** A template that only others include, so it need not be whole. */
  readonly fragment?: boolean;
  /** A patch that has a `target`. kustomize ignores its own apiVersion, kind and name. */
  readonly targeted?: boolean;
  /** It is taken for a patch only because it lies under a kustomization, and none lists it. */
  readonly unlisted?: boolean;
  readonly supplied?: SuppliedFields;
}

/** The fields that kustomize writes into a resource, each as `Kind/field`, or as `/field` for every kind. */
export interface SuppliedFields {
  /** These may be missing from the file. */
  readonly added: ReadonlySet<string>;
  /** These may hold a placeholder value, which kustomize overwrites. */
  readonly replaced: ReadonlySet<string>;
}
