import { expect, test } from 'vitest';
import { describeWith } from '../../support/cluster';
import { kubeTriageJson } from '../../support/command';
import { namespaceOf, useClusterWithPods } from '../../support/servers/operators';
import { refused } from '../../support/refusals';
import { CHART, withRenderers } from '../../support/renderers';
import { bindingText, CONTROLLER_RULES, indented, projectOnDisk, roleText } from './project';

const NAMESPACE = '{{ .Release.Namespace }}';
const ACCOUNT = '{{ .Values.account }}';
const FROM_VALUES = '{{ toYaml .Values.rules }}\n';
const RULES = `rules:\n${indented(CONTROLLER_RULES, 2)}`;

const grantText = (kind: string, rules: string) =>
  `${roleText(ACCOUNT, rules, kind)}---\n${bindingText(ACCOUNT, ACCOUNT, NAMESPACE, kind)}`;

const FILES = {
  'shop/Chart.yaml': CHART,
  'shop/values.yaml': `account: backup\n${RULES}`,
  'shop/values-prod.yaml': `account: robot\n${RULES}`,
  'shop/templates/account.yaml': `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${ACCOUNT}\n`,
  'shop/templates/wide.yaml': `{{- if not .Values.local }}\n${grantText('ClusterRole', FROM_VALUES)}{{- end }}\n`,
  'shop/templates/local.yaml': `{{- if .Values.local }}\n${grantText('Role', CONTROLLER_RULES)}{{- end }}\n`,
};

describeWith('cluster', 'helm')('operators --fix in a chart', () => {
  const { plane, kubelet } = useClusterWithPods();

  test.each([
    ['the override that is deployed', 'prod', 'robot', '-f shop/values-prod.yaml', 'shop/values-prod.yaml'],
    [
      'the role that only the cluster shows to be deployed',
      'dev',
      'backup',
      '--set local=1',
      'shop/templates/local.yaml',
    ],
  ])('edits %s', async (_, namespace, account, flags, file) => {
    const { cwd, run } = await projectOnDisk(FILES);
    const install = async () => {
      run(`helm template blue shop -n ${namespace} ${flags} --output-dir ../${namespace}`);
      await plane().kubectl(['apply', '-n', namespace, '-R', '-f', `${cwd}/../${namespace}`]);
    };
    await plane().apply(namespaceOf(namespace));
    await install();
    const log = await kubelet().runPod({ metadata: { namespace, name: 'a' }, spec: { serviceAccountName: account } });
    log.write(refused('list pods', { account: `${namespace}:${account}`, namespace }).trim());

    const env = { ...(await withRenderers()), KUBECONFIG: plane().kubeconfig };
    const fix = () => kubeTriageJson(['operators', '-n', namespace, '--fix', '--grant', 'list:pods'], { cwd, env });
    expect(await fix()).toMatchObject({ fixed: [file], findings: [{ state: 'active' }] });
    await install();
    expect(await fix()).toMatchObject({ fixed: [], findings: [{ state: 'resolved' }] });
  });
});
