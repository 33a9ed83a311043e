// What keeps a pod from starting.
import type { LogClass } from '../../matching/log-class';
import { POD_NAMES } from '../../matching/pod-names';

export const sandboxFailed: LogClass = {
  code: 'sandbox-failed',
  rank: 170,
  severity: 'error',
  patterns: [
    /ailed (?:to )?create pod sandbox/,
    /ailed to (?:set ?up|destroy) (?:network for sandbox|sandbox container)/,
    /ailed to "(?:Create|Kill)PodSandbox"/,
    /RunPodSandbox.{0,300} failed/,
    /cni (?:plugin not |config un)initialized/,
    /failed to assign an IP address to container/,
    /no IP addresses available in range/,
    /etworkPlugin cni failed to/,
    /container runtime network not ready/,
  ],
  complaintPatterns: [
    /FailedCreatePodSandBox/,
    /rror (?:while )?(?:adding|deleting) (?:pod \S{1,320} )?(?:to |from )?(?:cni |CNI )network/,
    /Error adding network/,
    /plugin type="[\w.-]{1,63}" (?:name="[^"]{1,63}" )?failed \(/,
  ],
  errorPatterns: [
    /failed to find plugin "(?<plugin>[\w.-]{1,63})" in path/,
    /found in \/etc\/cni\/net\.d/,
    /failed to get sandbox (?:image|runtime)/,
  ],
  factPatterns: [...POD_NAMES, /plugin type="(?<plugin>[\w.-]{1,63})"/],
  factForms: { plugin: /^[\w.-]{1,63}$/ },
  givesReason: true,
  identity: ['plugin'],
  title: "The pod's network cannot be set up",
  message: ({ plugin, reason }) =>
    `The node cannot set up the pod's sandbox${plugin ? `, in the plugin ${plugin}` : ''}${reason ? `: ${reason}` : '.'}`,
  meaning:
    'Before any container starts, the runtime makes the pod a network namespace and has the network plugin wire it.',
  cause: ({ reason = '' }) =>
    reason.includes('IP address')
      ? 'The node or its subnet has no address left for another pod.'
      : "The network plugin is not installed, its pod on that node is failing, or the pod's RuntimeClass is not on the node.",
  nextStep:
    "Read the log of the network plugin's pod on that node: kubectl get pods -A -o wide --field-selector spec.nodeName=NODE",
  examples: [
    {
      text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = plugin type="calico" failed (add): error getting ClusterInformation: connection is unauthorized: Unauthorized',
      facts: { plugin: 'calico' },
    },
    {
      text: 'pod="shop/web-0" failed to setup network for sandbox "1f": no such file or directory',
      facts: { pod: 'web-0' },
    },
    'Error syncing pod web-0_shop(1f), skipping: failed to "CreatePodSandbox" for "web-0"',
    'RunPodSandbox from runtime service failed',
    'network is not ready: Network plugin returns error: cni plugin not initialized',
    'add cmd: failed to assign an IP address to container',
    'failed to allocate for range 0: no IP addresses available in range set: 10.42.0.1-10.42.0.254',
    'FailedCreatePodSandBox: context deadline exceeded',
    'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady',
    'networkPlugin cni failed to set up pod "web-0_shop" network',
    'Error while adding to cni network: the bridge has another address',
    'Error adding network: open /run/flannel/subnet.env: no such file or directory',
    'plugin type="bridge" failed (add): the bridge has another address',
    'network is not ready: container runtime network not ready',
    'failed to find plugin "loopback" in path [/opt/cni/bin]',
    'cni config load failed: no network config found in /etc/cni/net.d',
    'failed to get sandbox runtime: no runtime for "gvisor" is configured',
  ],
};

export const startFailed: LogClass = {
  code: 'start-failed',
  rank: 175,
  severity: 'error',
  patterns: [
    /OCI runtime (?:create|start) failed/,
    /unable to start container process/,
    /failed to create (?:containerd (?:task|container)|shim task)/,
    /exec format error/,
    /exec user process caused/,
    /^exec \/\S{1,300}: no such file or directory/,
    /container has runAsNonRoot and image/,
    /runAsUser breaks non-root policy/,
    /error while loading shared libraries/,
    /failed to (?:generate container \S{1,80} spec|reserve container name)/,
    /PostStartHook failed/,
    /executable file not found in \$PATH: unknown/,
    /container create failed:/,
    /failed to start container ["']?[\w-]{1,64}["']?: Error response/,
    /CPU does not support x86-64/,
    /^exec \/\S{1,300}: operation not permitted/,
    /^exec \/\S{1,300}: permission denied/,
    /^(?:\/[\w./-]{0,100}\/)?(?:ba|a|da)?sh: (?:(?:line )?\d{1,5}: )?(?:exec: )?(?:line \d{1,5}: )?\/[\w./-]{1,300}: No such file or directory/,
    /(?:^\/[\w./-]{1,200}: |: line \d{1,5}: )(?:exec: )?[\w./-]{1,200}: command not found/,
    /^\/[\w./-]{1,200}: (?:line )?(?:\d{1,5}: )?(?:exec: )?(?:line \d{1,5}: )?[\w./-]{1,200}(?<!\d): not found$/,
    /PostStartHookError/,
  ],
  complaintPatterns: [
    /\b(?:Run|Create)ContainerError\b/,
    /\bContainerCannotRun\b/,
    /\bStartError\b/,
    /FailedPostStartHook/,
  ],
  errorPatterns: [
    /failed to create task for container/,
    /but it is not a shared (?:or slave )?mount/,
    /version .GLIBC_[\d.]{1,10}' not found/,
  ],
  factPatterns: POD_NAMES,
  givesReason: true,
  title: 'A container cannot be started',
  message: ({ reason }) => `The container's process cannot be started${reason ? `: ${reason}` : '.'}`,
  meaning: 'The image was there, but the runtime could not run its command, so the program has logged nothing.',
  cause: ({ reason = '' }) => {
    if (reason.includes('exec format'))
      return "The image is built for another architecture than the node's, or its script has no #! line.";
    if (/non-?root/i.test(reason))
      return 'runAsNonRoot is set, and neither the image nor the pod gives a numeric user other than 0.';
    return 'The command is not in the image or is not executable, or a mount or a security setting cannot be applied.';
  },
  nextStep:
    "Compare the container's command, mounts and securityContext with what its image has: kubectl describe pod POD",
  examples: [
    'failed to create containerd task: OCI runtime create failed: exec: "serve": executable file not found in $PATH: unknown',
    {
      text: 'pod="shop/web-0" unable to start container process: error during container init',
      facts: { pod: 'web-0' },
    },
    'Error syncing pod web-0_shop(1f): failed to create shim task: the runtime is not there',
    'exec /app/server: exec format error',
    'standard_init_linux.go:228: exec user process caused: no such file or directory',
    { text: 'exec /entrypoint.sh: no such file or directory', wholeLine: true },
    'container has runAsNonRoot and image will run as root',
    "container's runAsUser breaks non-root policy",
    'server: error while loading shared libraries: libssl.so.3: cannot open shared object file',
    'failed to generate container "1f" spec: no command specified',
    'PostStartHook failed',
    'the container is waiting: RunContainerError',
    'the container has ended: ContainerCannotRun',
    'the container has ended: StartError',
    'FailedPostStartHook: the command exited with 1',
    'exec: "serve": executable file not found in $PATH: unknown',
    'container create failed: executable file `serve` not found in $PATH',
    'failed to start container "web": Error response from daemon: the mount is not there',
    'Fatal glibc error: CPU does not support x86-64-v2',
    { text: 'exec /bin/sh: operation not permitted', wholeLine: true },
    { text: 'exec /app/server: permission denied', wholeLine: true },
    { text: '/bin/bash: line 1: /app/start.sh: No such file or directory', wholeLine: true },
    { text: '/entrypoint.sh: line 4: serve: command not found', wholeLine: true },
    { text: '/bin/sh: 1: serve: not found', wholeLine: true },
    'the container is waiting: PostStartHookError',
    'failed to create task for container: the shim has gone',
    'path /sys is mounted on /sys but it is not a shared mount',
    "libc.so.6: version `GLIBC_2.34' not found (required by /app)",
  ],
};
