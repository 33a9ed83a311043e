/** How the kubelet and the scheduler name a pod. */
export const POD_NAMES = [
  /\bpod[= ]"?(?<namespace>[a-z\d-]{1,63})\/(?<pod>[a-z\d.-]{1,253})/,
  /\bpod[= ]"?(?<pod>[a-z\d.-]{1,253})_(?<namespace>[a-z\d-]{1,63})\(/,
];
