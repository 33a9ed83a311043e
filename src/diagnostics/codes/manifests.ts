import type { CodeText } from './code-text';

export const MANIFEST_TEXTS: readonly CodeText[] = [
  {
    code: 'yaml-syntax',
    meaning: 'The file is a manifest, but kubectl could not parse it.',
    nextStep: 'Mend the YAML at the marked place. Nothing else in that document is checked until then.',
  },
  {
    code: 'duplicate-key',
    meaning: 'A key appears twice in one map. The last one wins, and the first is silently lost.',
    nextStep: 'Remove one, or merge the two.',
  },
  {
    code: 'kind-not-served',
    meaning:
      'The cluster does not serve this kind in this version. In a log, a client said so: its discovery cache may be stale, or it may have used another cluster.',
    nextStep: 'Use **Switch apiVersion to …**, or install the CRD.',
    facts: '`kind`, `apiVersion`, `missing` (`CustomResourceDefinition`, where installing one may end it)',
  },
  {
    code: 'api-deprecated',
    meaning:
      "The version is served, but a later release, or the workspace's CRD, removes it. Also a deprecated node label, annotation or volume source. In a kustomization, a field that kustomize has deprecated, as `info`.",
    nextStep: 'Switch the apiVersion, or upgrade the operator, before you upgrade the cluster.',
    facts: '`kind`, `apiVersion`',
  },
  {
    code: 'unknown-field',
    meaning: 'The kind has no such field at this place.',
    nextStep: 'Correct its spelling or its depth, or remove it.',
    facts: '`path`',
  },
  {
    code: 'wrong-type',
    meaning:
      'The value has another type than the field takes, such as `8080` or `yes` in a string field. It is a warning on an image tag that Helm reads as a number, and prints differently.',
    nextStep: 'Quote it, or give the type that the message names.',
    facts: '`path`',
  },
  {
    code: 'missing-field',
    meaning: 'A required field is absent.',
    nextStep: 'Add it. If the document is a patch, mark it with `# kube-triage: partial`.',
    facts: '`field`; `path`, where the schema requires it',
  },
  {
    code: 'invalid-value',
    meaning:
      'The value has the right type, and breaks a rule: an enum, a pattern, a bound, or a rule of a built-in kind. It is a warning where the server only warns, as of a repeated variable.',
    nextStep: 'Give a value that meets the rule in the message.',
    facts: '`path`, where the schema gave the rule',
  },
  {
    code: 'rule-failed',
    meaning: 'A CEL rule of the CRD refuses the object.',
    nextStep: "Do what the rule's own message says.",
    facts: '`path`, `rule`',
  },
  {
    code: 'rejected-by-server',
    meaning:
      'The API server refused a dry run of the object, or warned of it. This covers webhooks, policies and quotas, and appears only with the dry run turned on. It is `info` where the dry run could not check the object.',
    nextStep: "Do what the server's answer says.",
  },
  {
    code: 'finalizers-rule-missing',
    meaning:
      "A role may update a custom resource's status and create objects, but may not update its finalizers. On clusters such as OpenShift, the operator will fail with [`finalizers-forbidden`](#finalizers-forbidden).",
    nextStep: 'Use **Add finalizers rule …**.',
    facts: '`resource` and `group` of the first; `resources`, where a role lacks it for several',
  },
  {
    code: 'rule-matches-nothing',
    meaning: 'An RBAC rule names a resource in an API group that does not have it, so it grants nothing.',
    nextStep: 'Move the resource to a rule with its own group.',
    facts: '`resource`',
  },
  {
    code: 'limit-exceeded',
    meaning:
      "Something is past one of Kube Triage's limits, and was not checked in full. It is an error for a file's YAML, a warning when an object's defaults and CEL rules pass their step limit, and `info` for a role with too many resources or a long log entry.",
    nextStep: 'The message names the limit. Split the file, or check that part by other means.',
  },
  {
    code: 'render-failed',
    meaning:
      'helm or kustomize refuses the files. It is a warning where a chart only asks for a value that may be given when it is installed. In the editor, it is `info` on a chart or an overlay that could not be rendered at all.',
    nextStep: 'Mend the marked value or line. Give the values that the chart asks for with `-f` or `--set`.',
  },
  {
    code: 'value-unused',
    meaning: 'No template reads this key of a values file, so it has no effect.',
    nextStep: 'Correct its spelling or its indentation, or delete it.',
  },
  {
    code: 'patch-unused',
    meaning: 'The build is the same without this patch or image entry.',
    nextStep: 'Correct its target or its name, or delete it.',
  },
  {
    code: 'settings-invalid',
    meaning:
      'The file is not checked, because its `.kube-triage.yaml`, its snapshot or its baseline cannot be used. Only the editor gives it: the command line exits with 2.',
    nextStep: 'Mend the file and line that the message names.',
  },
];
