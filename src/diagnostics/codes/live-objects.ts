import type { CodeText } from './code-text';

export const LIVE_TEXTS: readonly CodeText[] = [
  {
    code: 'no-controller',
    meaning: "No running controller was found for a custom resource's kind, or none that covers its namespace.",
    nextStep: 'Install or start the operator, or have it watch this namespace.',
  },
  {
    code: 'not-reconciled',
    meaning:
      "The object's `observedGeneration` is behind its `generation`, or its kind has a status and it has none. It is a warning for the first two minutes after a change.",
    nextStep: 'Check that its controller runs, and read its log.',
  },
  {
    code: 'condition-failed',
    meaning:
      'A condition, a phase or a count of replicas reports trouble, in words that fit no log class. `Ready=False` counts, and so does `Degraded=True`.',
    nextStep: "Read the message, which is the controller's own.",
  },
  {
    code: 'stuck-finalizer',
    meaning: 'The object was deleted and still has a finalizer. It is a warning for the first two minutes.',
    nextStep: 'Get the controller that added the finalizer to finish. Removing it by hand skips its clean-up.',
  },
];
