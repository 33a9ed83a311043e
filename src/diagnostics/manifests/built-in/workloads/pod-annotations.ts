import { must, textMust } from '../engine/checks';
import { deprecated, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt, textsAt } from '../engine/paths';
import { type Check, eachKey, eachValue, type Rules, since, type Table } from '../engine/rules';
import { replacedBy } from '../fields/deprecations';
import { containersOf, inAllContainers } from './containers/containers';

const POD_SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const CONTAINER_SECCOMP = 'container.seccomp.security.alpha.kubernetes.io/';
const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';

const isSeccomp = ({ key }: Field): boolean => key === POD_SECCOMP || String(key).startsWith(CONTAINER_SECCOMP);
const isAppArmor = ({ key }: Field): boolean => String(key).startsWith(APP_ARMOR);
const specOf = (annotation: Field): Field => fieldAt(annotation, '^.^.^.spec');

/** The profile in the securityContext of the pod or container that the annotation is about. */
function profileOf(annotation: Field): Field | undefined {
  const spec = specOf(annotation);
  const name = String(annotation.key).split('/')[1];
  const owner =
    annotation.key === POD_SECCOMP ? spec : containersOf(spec).find((one) => one.get('name').value === name);
  return owner?.get('securityContext').get(isAppArmor(annotation) ? 'appArmorProfile' : 'seccompProfile');
}

const lacksField = (annotation: Field): boolean => profileOf(annotation)?.isUnset === true;
const podAppArmorOf = (annotation: Field): Field => fieldAt(specOf(annotation), 'securityContext.appArmorProfile');
const isOfPod = (annotation: Field): boolean => fieldAt(annotation, '^.^.^.kind').value === 'Pod';

function differsFrom(annotation: Field, profile: Field | undefined): boolean {
  const [type, file] = [profile?.get('type').value, profile?.get('localhostProfile').value];
  if (!annotation.isSet || annotation.text === undefined) return false;
  if (type === 'Localhost') return typeof file === 'string' && annotation.text !== `localhost/${file}`;
  if (type === 'Unconfined') return annotation.text !== 'unconfined';
  return type === 'RuntimeDefault' && !annotation.text.endsWith('/default');
}

const agreesWithField = must('name the same profile as the securityContext', (annotation) => {
  // In a Pod, the server copies an AppArmor annotation into its container, where it overrides the pod's profile.
  const inherits = isAppArmor(annotation) && lacksField(annotation) && !isOfPod(annotation);
  return differsFrom(annotation, inherits ? podAppArmorOf(annotation) : profileOf(annotation));
});

const namesContainer: Check = (key) => {
  const names = textsAt(specOf(key), ...inAllContainers('name'));
  if (!names || !key.isSet || names.has(String(key.key).slice(APP_ARMOR.length))) return undefined;
  const choices = [...names].map((name) => APP_ARMOR + name);
  return { field: key, demand: "must end in the name of one of the pod's containers", choices };
};

const PROFILE = 'be runtime/default, unconfined or localhost/NAME';
const isProfile = (text: string): boolean => /^(?:runtime\/default|unconfined)$|^localhost\//.test(text);

const values: Rules = [
  where(
    isSeccomp,
    textMust(PROFILE, (text) => isProfile(text) || text === 'docker/default'),
    agreesWithField,
  ),
  where(isAppArmor, textMust(PROFILE, isProfile), since(30, agreesWithField)),
];

function lacksAppArmorField(key: Field): boolean {
  if (!isAppArmor(key) || !lacksField(key)) return false;
  const ofPod = podAppArmorOf(key);
  return ofPod.isUnset || (isOfPod(key) && differsFrom(fieldAt(key, '^').get(String(key.key)), ofPod));
}

const sysctls = 'securityContext.sysctls';

const keys: Rules = [
  where(isAppArmor, namesContainer),
  deprecated(
    'It has no effect.',
    replacedBy({
      'scheduler.alpha.kubernetes.io/critical-pod': 'priorityClassName',
      'security.alpha.kubernetes.io/sysctls': sysctls,
      'security.alpha.kubernetes.io/unsafe-sysctls': sysctls,
    }),
  ),
  deprecated(
    'It has no effect from Kubernetes 1.27 on.',
    must('give way to securityContext.seccompProfile', (key) => isSeccomp(key) && lacksField(key)),
  ),
  since(30, deprecated('It is deprecated.', must('give way to securityContext.appArmorProfile', lacksAppArmorField))),
];

const deletionCost = textMust('be a 32-bit integer without a + or leading zeros', (text) => {
  return /^(?:0|[1-9]\d*|-\d+)$/.test(text) && Number(text) >= -(2 ** 31) && Number(text) < 2 ** 31;
});

/** For the metadata of a pod or of a pod template. */
export const podAnnotations: Table = {
  annotations: [
    eachKey(keys),
    eachValue(values),
    { 'controller.kubernetes.io/pod-deletion-cost': since(22, deletionCost) },
  ],
};
