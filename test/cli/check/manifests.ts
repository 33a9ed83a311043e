import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';

export const configMap = (name = 'a', more = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n${more}`;
export const MISSPELT = configMap('a', 'dta: {}\n');
export const DUPLICATE_KEY = configMap('a', 'data: {a: "1", a: "2"}\n');
export const widget = (name = 'a', spec = '{size: 1}') =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: ${name}}\nspec: ${spec}\n`;
export const pod = (spec = '', container = '') =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: b${container}}]\n  ${spec}\n`;
/** Kubernetes 1.32 removed this version. */
export const FLOW_SCHEMA = `apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: FlowSchema
metadata: {name: a}
spec: {priorityLevelConfiguration: {name: b}}
`;

/** `check` in a folder of these files. `shown` are the findings, as `a.yaml error unknown-field`. */
export function folder(files: Record<string, string | Buffer>, env = {}) {
  const cwd = folderWith(files);
  const checkIn = async (inner: string, ...args: string[]) => {
    const report = await kubeTriageJson(['check', ...args], { cwd: `${cwd}/${inner}`, env });
    return { ...report, shown: report.findings.map(({ file, severity, code }) => `${file} ${severity} ${code}`) };
  };
  return {
    cwd,
    checkIn,
    check: (...args: string[]) => checkIn('.', ...args),
    run: (...args: string[]) => kubeTriage(['check', ...args], { cwd, env }),
  };
}
