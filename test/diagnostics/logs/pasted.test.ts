import { describe, expect, test } from 'vitest';
import { LogScan, scanLog } from '../../../src/diagnostics/logs/scan';

/** What was pasted, and each finding as `severity code: a part of its message`. */
const PASTES: Record<string, [text: string, ...findings: string[]]> = {
  'kubectl get pods': [
    `$ kubectl get pods
NAME    READY   STATUS             RESTARTS      AGE
web-0   1/1     Running            0             3d
web-1   0/1     ImagePullBackOff   0             5m
job-1   0/1     Completed          0             9h`,
    'error image-pull',
  ],
  'healthy pods, and one that has just started': [
    `NAME           READY   STATUS              RESTARTS     AGE
error-page-0   1/1     Running             2 (3d ago)   9d
web-1          0/1     ContainerCreating   0            4s`,
  ],
  'a row without its headings': ['shop   web-1   0/1   OOMKilled   4 (20s ago)   5m', 'error oom-killed'],
  'a pod that stays pending': [
    'NAME    READY   STATUS    RESTARTS   AGE\nweb-1   0/1     Pending   0          25m',
    'warning other-error: web-1: Pending',
  ],
  'kubectl events': [
    `LAST SEEN   TYPE      REASON        OBJECT      MESSAGE
2m          Normal    Scheduled     pod/web-0   Successfully assigned shop/web-0 to node-1
1m          Warning   FailedMount   pod/web-0   MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found`,
    'error reference-missing: Secret web-tls',
  ],
  'kubectl describe, where a cause silences what is only not ready': [
    `Containers:
  web:
    State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
Conditions:
  Type              Status
  Initialized       True
  Ready             False`,
    'error oom-killed',
  ],
  "a healthy node's conditions": [
    `Conditions:
  Type             Status  Reason                       Message
  ----             ------  ------                       -------
  MemoryPressure   False   KubeletHasSufficientMemory   kubelet has sufficient memory available
  Ready            True    KubeletReady                 kubelet is posting ready status`,
  ],
  "a custom resource's description": [
    `Status:
  Conditions:
    Reason:   Succeeded
    Status:   True
    Type:     Synced
    Message:  the schedule has no window
    Reason:   Invalid
    Status:   False
    Type:     Ready`,
    'error other-error: the schedule has no window',
  ],
  'a status block with a folded message': [
    `status:
  conditions:
  - lastTransitionTime: "2025-03-04T10:00:01Z"
    message: 'Get "https://charts.example.com/index.yaml": dial tcp: lookup charts.example.com:
      no such host'
    reason: Failed
    status: "False"
    type: Ready`,
    'error dns-failed: charts.example.com',
  ],
  'a healthy status block': [
    `status:
  conditions:
  - message: No errors, and no pod has failed
    reason: AsExpected
    status: "False"
    type: Degraded
  phase: Running`,
  ],
  'a status in JSON': [
    JSON.stringify({ conditions: [{ type: 'Ready', status: 'False', message: 'the plan is empty' }] }, undefined, 2),
    'error other-error: the plan is empty',
  ],
  'flux get': [
    `NAME \tREVISION      \tSUSPENDED\tREADY\tMESSAGE
infra\tmain@sha1:1f2e\tFalse    \tTrue \tApplied revision: main@sha1:1f2e
apps \t              \tFalse    \tFalse\tdependency 'flux-system/crds' is not ready`,
    'warning dependency-not-ready: flux-system/crds',
  ],
  'argocd app get': [
    `Sync Status:        Unknown
Health Status:      Healthy

CONDITION        MESSAGE                                    LAST TRANSITION
ComparisonError  apps/shop: app path does not exist         2025-03-04 10:00:01 +0000 UTC`,
    'error render-failed: app path does not exist',
  ],
  'a healthy application': [
    `Sync Status:        Synced to main (1f2e)
Health Status:      Healthy

GROUP  KIND        NAMESPACE  NAME  STATUS  HEALTH   HOOK  MESSAGE
       Service     shop       web   Synced  Healthy        service/web unchanged
apps   Deployment  shop       web   Synced  Healthy        deployment.apps/web configured`,
  ],
  'helm list': [
    'NAME\tNAMESPACE\tREVISION\tSTATUS         \tCHART\nblue\tshop     \t4       \tpending-upgrade\tshop-1.0.0',
    'error release-stuck',
  ],
  "Terraform's frame": [
    `╷
│ Error: Invalid function argument
│
│   on main.tf line 2, in output "a":
│    2:  value = file("key.txt")
│
│ Invalid value for "path" parameter: no file
│ exists at "key.txt".
╵`,
    'error other-error: no file exists at "key.txt"',
  ],
  "Terraform's success": [
    'helm_release.shop: Creating...\n\nApply complete! Resources: 1 added, 0 changed, 0 destroyed.',
  ],
  "Ansible's failed task": [
    `TASK [Create the backup] ***
fatal: [localhost]: FAILED! => {"changed": false, "msg": "The schedule has no window"}

PLAY RECAP ***
localhost : ok=1 changed=0 unreachable=0 failed=1`,
    'error other-error: The schedule has no window',
  ],
  "Ansible's task in many lines, from its log file": [
    `2025-03-04 10:00:01,000 p=1 u=kim |  fatal: [node-1]: FAILED! => {
    "changed": true,
    "rc": 1
}

MSG:

non-zero return code`,
    'error other-error: non-zero return code',
  ],
  'a condition whose type does not say which way is good': [
    `- message: The plan cannot be changed
  status: "True"
  type: Terminal
- message: The backup runs nightly
  status: "True"
  type: Periodic`,
    'error other-error: The plan cannot be changed',
  ],
  'a count of failures': ['Running the checks\n12 passed, 0 failed'],
  "Ansible's success": ['TASK [Create the backup] ***\nok: [localhost]\nlocalhost : ok=1 unreachable=0 failed=0'],
  "a command's unmarked complaint": [
    '$ backup run\na bucket or a volume must be given',
    'warning other-error: must be given',
  ],
  'the same words further down': ['$ backup help\nRuns a backup.\na bucket or a volume must be given'],
  'a line that a terminal broke within a word': [
    'E0304 10:00:01.000000       1 sync.go:41] cannot reach the archive of backup shop/nightly: connect: conne\nction refused',
    'error service-unreachable',
  ],
  'a claim without its headings': ['persistentvolumeclaim/data   Pending     fast   75s', 'warning volume-unavailable'],
  'a list of checks': [
    '√ the plan is there\n× the plan has a window\n√ the bucket is there',
    'error other-error: window',
  ],
  'a quotation': ['> error: the plan is empty', 'error other-error: the plan is empty'],
  'conditions as jsonpath prints them': [
    JSON.stringify([
      { status: 'False', type: 'Degraded' },
      { message: 'the plan is empty', status: 'False', type: 'Ready' },
    ]),
    'error other-error: the plan is empty',
  ],
  "a status's own error field": ['status:\n  lastError: the plan is empty', 'error other-error: the plan is empty'],
  'a condition that is unknown, and says why': [
    '- message: Waiting for the load balancer\n  status: Unknown\n  type: Ready',
    'warning dependency-not-ready: the load balancer',
  ],
  'a Service that gets no address': [
    'NAME   TYPE           EXTERNAL-IP   AGE\nweb    LoadBalancer   <pending>     25m',
    'warning other-error: no external address',
  ],
  "a shell's error": ['Starting\nsed: /etc/plan: No such file or directory\nDone', 'error other-error: /etc/plan'],
  "a command's error with its detail below": [
    "Error: shop/templates/a.yaml:4:11\n  the tag is no string\nRun 'helm --help' for usage.",
    'error other-error: 4:11: the tag is no string',
  ],
  'a line that a terminal broke': [
    'level=error msg="cannot restore" error="config\nmaps \\"plan\\" not found" backup=nightly',
    'warning reference-missing: ConfigMap plan',
  ],
};

describe.each(Object.entries(PASTES))('%s', (_, [text, ...expected]) => {
  test('gives its causes', () => {
    expect(scanLog(text)).toMatchObject(
      expected.map((finding) => {
        const [, severity, code, words = ''] = /^(\w+) ([\w-]+)(?:: (.*))?$/.exec(finding)!;
        return { severity, code, message: expect.stringContaining(words) };
      }),
    );
  });

  test.each([1, 7])('gives the same in chunks of %i, looked at early', (size) => {
    const scan = new LogScan();
    for (let at = 0; at < text.length; at += size) {
      scan.write(text.slice(at, at + size));
      scan.findings();
    }
    expect(scan.findings()).toEqual(scanLog(text));
  });
});
