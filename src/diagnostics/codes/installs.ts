import type { CodeText } from './code-text';

export const INSTALL_TEXTS: readonly CodeText[] = [
  {
    code: 'selector-matches-nothing',
    meaning: 'A Service or a PodDisruptionBudget selects no pod of its install, and none in the cluster.',
    nextStep: 'Give it the labels of the pod template. The message names the pods that come closest.',
    facts: '`selector`, `closest`',
  },
  {
    code: 'port-mismatch',
    meaning: 'A target port, a probe or a backend names a port that the pod or the Service does not have.',
    nextStep: 'Use one of the ports in the message, or declare this one.',
    facts: '`port`, `service`',
  },
  {
    code: 'duplicate-object',
    meaning: 'One file or one rendering has the same object twice.',
    nextStep: 'Rename or remove one.',
    facts: '`kind`, `name`',
  },
];
