import type { Finding } from '../../../model/finding';
import { describeAge } from '../../../model/target/discovery';
import { maskSecrets } from '../../text/secrets';
import type { Container, Pod } from './pod';
import { active } from './status-findings';

/** The time to become Ready that every container gets, on top of what its probes ask for. */
const START_MS = 60_000;

/** A pod whose containers all run, and which is not Ready although it has had the time to start. */
export function notReady(pod: Pod, now: number): Finding | undefined {
  if (pod.ready || pod.terminating || pod.phase !== 'Running') return undefined;
  const lasting = pod.containers.filter(({ init, exit }) => !(init && exit?.code === 0));
  const unready = lasting.filter(({ ready }) => !ready);
  const isStarting = ({ running, startupMs = 0 }: Container): boolean =>
    now - (running?.since ?? pod.unready?.since ?? now) < START_MS + startupMs;
  const container = unready.find((each) => !isStarting(each));
  if (lasting.length === 0 || lasting.some(({ running }) => !running)) return undefined;
  if (!container && (unready.length > 0 || lasting.some(isStarting))) return undefined;

  const { since, message = '' } = pod.unready ?? {};
  const forLong = since === undefined ? 'is not Ready' : `has not been Ready for ${describeAge(now - since)}`;
  const seen = active('not-ready', `The pod ${forLong}. ${message}`);
  // The sample has no age in it, so that the finding does not change with every second.
  const history = seen.history && { ...seen.history, sample: maskSecrets(message) || 'The pod is not Ready.' };
  const common = { code: 'probe-failed', title: 'Runs, but is not Ready', ...seen, history } as const;
  if (!container) {
    const text = `The pod's containers are ready, but the pod is not, so it gets no traffic. ${maskSecrets(message)}`;
    return { ...common, message: text.trim(), explanation: HELD_BACK };
  }
  return {
    ...common,
    message: `Container ${container.name} runs but is not ready, so the pod gets no traffic.`,
    facts: { container: container.name },
    explanation: PROBE,
  };
}

const PROBE = {
  meaning: 'Its readiness or startup probe does not pass, so Services leave the pod out and a rollout waits for it.',
  cause: 'The probe has the wrong port or path, or the program still waits for something that it needs.',
  nextStep: "Compare the probe with what the program serves, and read the container's log.",
};

const HELD_BACK = {
  meaning: 'Something other than a probe keeps the pod out of its Services.',
  cause: 'A readiness gate is not met, or its node has stopped reporting.',
  nextStep: "Look at the pod's conditions, and at those of its node.",
};
