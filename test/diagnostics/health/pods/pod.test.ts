import { expect, test } from 'vitest';
import { podOf, statusOf } from '../../../../src/diagnostics/health/pods/pod';

const running = { running: {} };
const waiting = (reason) => ({ waiting: { reason } });
const exited = (exitCode, reason?) => ({ terminated: { exitCode, reason } });

test.each([
  ['Running', [exited(0)], [running]],
  ['Running', [running], [running]],
  ['Running', [], [exited(0, 'Completed'), running]],
  ['CrashLoopBackOff', [], [running, waiting('CrashLoopBackOff')]],
  ['OOMKilled', [], [exited(137, 'OOMKilled')]],
  ['ExitCode:3', [], [exited(3)]],
  ['Init:1/2', [exited(0), running], [waiting('PodInitializing')]],
  ['Init:ImagePullBackOff', [waiting('ImagePullBackOff')], [waiting('PodInitializing')]],
  ['Init:Error', [exited(1, 'Error')], [waiting('PodInitializing')]],
])('shows %s as kubectl does', (status, inits, others) => {
  const named = (states, prefix) => states.map((state, index) => ({ name: `${prefix}${index}`, state }));
  const [initContainers, containers] = [named(inits, 'init'), named(others, 'main')];
  const pod = podOf({
    spec: { initContainers, containers },
    status: { phase: 'Running', initContainerStatuses: initContainers, containerStatuses: containers },
  });
  expect(statusOf(pod)).toBe(status);
});
