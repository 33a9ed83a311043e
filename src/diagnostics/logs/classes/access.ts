import type { Facts } from '../../../model/finding';
import { shellWord } from '../../text/shell';
import { REFUSED_OBJECT, statusExamples, statusPatterns } from '../matching/api-server';
import { capture, merged, PATH, qualifiedResource, splitResource } from '../matching/facts';
import type { LogClass } from '../matching/log-class';
import { requestIn } from '../matching/request';

const USER = /User ["']{0,2}(?<user>[^"']{0,253}?)["']{0,2}/.source;
const SCOPE =
  /(?:in (?:the namespace|project) ["']{0,2}(?<namespace>[^"' ]{0,252}[^"' .,])|at the cluster scope|in the cluster|in all namespaces)/
    .source;
const INFORMER =
  /reflector|[Ii]nformer|[Ff]ailed to (?:list|watch) (?:\*|\S{0,320}, (?:Kind|Resource)=)|Failed to watch/;
const ELECTION = /[Ll]eader[ _-]?[Ee]lect|(?:resource|lease|update) lock|(?:acquir|renew)\w{0,3} (?:leader|lease|lock)/;
const LOCKS = ['leases', 'configmaps', 'endpoints'];
const REQUEST = ['verb', 'resource', 'group', 'namespace'];
const TRUE = /^true$/;

export const rbacForbidden: LogClass = {
  code: 'rbac-forbidden',
  rank: 260,
  severity: 'error',
  patterns: [
    new RegExp(
      `${USER} cannot (?<verb>\\S{1,30}) resource ["']{0,2}(?<resource>[^"' ]{1,320})["']{0,2} in API group ?["']{0,2}(?<group>[^"' ]{0,253})["']{0,2} ${SCOPE}`,
    ),
    new RegExp(`${USER} cannot (?<verb>[a-z]{1,30}) path "(?<nonResourceURL>[^"]{1,300})"`),
    // Before Kubernetes 1.12, and OpenShift 3
    new RegExp(`${USER} cannot (?<verb>[a-z]{1,30}) (?:all )?(?<qualified>[\\w./-]{1,320}) ${SCOPE}`),
    new RegExp(`${USER} cannot "(?<verb>[a-z]{1,30})" on "(?<nonResourceURL>[^"]{1,300})"`),
    // A kubelet, or kube-rbac-proxy
    /Forbidden \(user=(?<user>[^,]{1,253}), verb=(?<verb>\w{1,30}), resource=(?<resource>\w{0,63}), subresource(?:\(s\))?=\[?(?<subresource>\w{0,63})/,
    // A line that was cut off before the scope, so that the permission is not known
    /User "(?<user>[^"]{1,253})" cannot (?<verb>[a-z]{1,30}) resource (?:"(?<resource>[^" ]{1,320})"(?: in API group "(?<group>[^" ]{0,253})")?)?(?<cut>)/,
    /is forbidden: User "(?<user>[^"]{1,253})" cannot /,
    /the server does not allow access to the requested resource/,
    // How client-go words a refused watch, whose answer it does not decode
    /ailed to watch \*\w{1,30}\.(?<kind>\w{1,63}): unknown(?: \(get |"|$)/,
  ],
  facts: ({ qualified, subresource, cut, ...captured }, entry) =>
    merged(
      captured,
      { incomplete: cut === undefined ? undefined : 'true' },
      qualified && splitOldResource(qualified),
      subresource !== undefined && kubeletResource(captured.resource, subresource),
      {
        name:
          captured.verb === 'create' && !captured.resource?.includes('/')
            ? undefined
            : capture(REFUSED_OBJECT, entry).name,
        informer:
          (captured.kind ?? /^(?:list|watch)$/.test(captured.verb ?? '')) && INFORMER.test(entry) ? 'true' : undefined,
        leaderElection: LOCKS.includes(captured.resource ?? '') && ELECTION.test(entry) ? 'true' : undefined,
      },
    ),
  factForms: {
    verb: /^(?:\*|[a-z]{1,30})$/,
    nonResourceURL: PATH,
    informer: TRUE,
    leaderElection: TRUE,
    verbAssumed: TRUE,
    incomplete: TRUE,
  },
  identity: ['user', 'verb', 'resource', 'group', 'namespace', 'nonResourceURL', 'kind', 'incomplete'],
  // A client may log the status on one line, and the server's reason on another.
  partOf: (own, others) =>
    others.filter((other) => own.verb && !own.user && other.user && REQUEST.every((part) => own[part] === other[part])),
  title: (facts) =>
    (facts.verb ?? facts.kind)
      ? `May not ${action(facts)}${facts.namespace ? ` in ${facts.namespace}` : ''}`
      : 'A request was forbidden',
  message: (facts) => `${subject(facts.user)} may not ${action(facts)}${scope(facts)}.`,
  meaning: ({ informer }) =>
    `The API server knows who is asking, and no role of theirs allows this.${informer ? ' An informer asked, so the controller sees none of these objects, although its pod may be Ready.' : ''}`,
  cause: (facts) => {
    const { user = '' } = facts;
    if (user === 'system:anonymous')
      return 'The client sent no credentials. Give it some, and grant nothing to anonymous users.';
    if (/^system:serviceaccount:[^:]+:default$/.test(user))
      return 'The pod runs as the default ServiceAccount: its serviceAccountName is probably missing.';
    const clusterWide = isClusterWide(facts)
      ? ' At cluster scope, only a ClusterRole with a ClusterRoleBinding counts.'
      : '';
    return `Its role lacks the rule, or the binding names another account or namespace.${clusterWide}`;
  },
  nextStep: (facts) => `If it should have this right, add it to its role. To check: ${canI(facts)}`,
  docs: {
    nextStep:
      'Add the rule, or mend the binding. `--fix` writes it only with `--grant VERB:RESOURCE`, because a log can lie.',
    facts: {
      resource: 'with its subresource',
      group: '`""` for core',
      namespace: 'absent at cluster scope',
      kind: 'of a watch refused without a reason',
      incomplete: 'a part is cut off or invalid',
      verbAssumed: 'the entry has a URL but no method',
      names: 'if the entries name 2 to 10 objects',
      cause: 'once it is known',
    },
  },
  examples: [
    {
      text: 'secrets is forbidden: User "system:serviceaccount:ops:backup" cannot list resource "secrets" in API group "" in the namespace "shop"',
      facts: {
        user: 'system:serviceaccount:ops:backup',
        verb: 'list',
        resource: 'secrets',
        group: '',
        namespace: 'shop',
      },
    },
    {
      text: 'Failed to watch *v1.Secret: failed to list *v1.Secret: secrets is forbidden: User "system:serviceaccount:ops:backup" cannot list resource "secrets" in API group "" in the namespace "shop"',
      facts: { informer: 'true' },
    },
    {
      text: 'error retrieving resource lock ops/backup: leases.coordination.k8s.io "backup" is forbidden: User "kim" cannot get resource "leases" in API group "coordination.k8s.io" in the namespace "ops"',
      facts: { leaderElection: 'true' },
    },
    {
      text: 'jobs.batch "a" is forbidden: User "kim@example.com" cannot patch resource "jobs/status" in API group "batch" at the cluster scope',
      facts: { user: 'kim@example.com', resource: 'jobs/status', group: 'batch', name: 'a' },
    },
    {
      text: 'forbidden: User "system:anonymous" cannot get path "/healthz"',
      facts: { verb: 'get', nonResourceURL: '/healthz' },
    },
    {
      text: 'User "kim" cannot update deployments.apps/scale in the namespace "shop"',
      facts: { resource: 'deployments/scale', group: 'apps' },
    },
    { text: 'User "kim" cannot list all pods in the cluster', facts: { verb: 'list', resource: 'pods', group: '' } },
    { text: 'User "system:anonymous" cannot "get" on "/metrics"', facts: { verb: 'get', nonResourceURL: '/metrics' } },
    {
      text: 'Forbidden (user=kim, verb=get, resource=nodes, subresource(s)=[metrics])',
      facts: { resource: 'nodes/metrics' },
    },
    {
      text: 'secrets is forbidden: User "kim" cannot list resource "secrets" in API gr',
      facts: { resource: 'secrets', incomplete: 'true' },
    },
    { text: 'secrets is forbidden: User "kim" cannot li', facts: { user: 'kim' } },
    'the server does not allow access to the requested resource (get pods)',
    { text: 'Failed to watch *v1.Secret: unknown (get secrets)', facts: { kind: 'Secret', informer: 'true' } },
  ],
};

const NO_REASON = '(?!.{0,2000}? is forbidden: )';
/** A role cannot mend a refusal of a URL that is no path of the Kubernetes API, whatever its port. */
const NO_OTHER_PATH = /(?<!:\/\/[^/ ]{1,253}\/(?!apis?\b|\S{0,300}\/apis?\/)\S{1,300} .{1,60})/.source;

/** A 403 whose reason the client left out. It ranks late, since any class that gives a reason is more useful. */
export const unexplainedRefusal: LogClass = {
  ...rbacForbidden,
  rank: 440,
  facts: (_, entry) => requestIn(entry),
  patterns: [
    new RegExp(`Configured service account doesn't have access${NO_REASON}`),
    new RegExp(`Error from server \\(Forbidden\\)${NO_REASON}`),
    / cannot [a-z]{1,30} \S{1,320} at the cluster scope/,
    ...statusPatterns(403, 'Forbidden', NO_REASON),
  ],
  clientPatterns: [
    new RegExp(`(?:403(?:[,:]| -)? (?:message='|Client Error: |\\()?|Reason: |Message: |Error: )Forbidden${NO_REASON}`),
    new RegExp(`(?:HTTP-Code:|status code|statusCode"?:) ?403\\b${NO_OTHER_PATH}${NO_REASON}`),
  ],
  errorPatterns: [/[a-z]s(?:\.[a-z\d.-]{1,253})? (?:"[^"]{1,253}" )?is forbidden(?!:? ?\w)/],
  examples: [
    "Forbidden!Configured service account doesn't have access. Service account may have been revoked.",
    'Error from server (Forbidden): unknown (get pods)',
    '"system:serviceaccount:ops:backup" cannot list nodes at the cluster scope',
    ...statusExamples(403, 'Forbidden'),
    'Failure executing: GET at: https://10.43.0.1/api/v1/pods. Message: Forbidden.',
    "kopf.clients.errors.APIForbiddenError: 403, message='Forbidden', url=URL('https://10.43.0.1:443/api/v1/pods')",
    {
      text: 'PATCH /apis/apps/v1/namespaces/shop/deployments/web/scale failed with status code 403',
      facts: { verb: 'patch', resource: 'deployments/scale', group: 'apps', namespace: 'shop', name: 'web' },
    },
    'could not get information about the resource: clusterroles.rbac.authorization.k8s.io "agent" is forbidden',
  ],
};

/** Kubernetes wrote `deployments.apps/scale`, and OpenShift `deployments/scale.apps`. */
function splitOldResource(qualified: string): Facts {
  const subresource = /\/[^.]*/.exec(qualified)?.[0] ?? '';
  const { resource = '', group } = splitResource(qualified.replace(subresource, ''));
  return { resource: resource + subresource, group };
}

function kubeletResource(resource: string | undefined, subresource: string): Facts {
  if (!resource) return { resource: undefined };
  return {
    resource: subresource ? `${resource}/${subresource}` : resource,
    group: resource === 'nodes' ? '' : undefined,
  };
}

function subject(user = ''): string {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user) ?? [];
  if (namespace && name) return `ServiceAccount ${namespace}/${name}`;
  return user ? `User ${user}` : 'The client';
}

function action(facts: Facts): string {
  if (facts.kind) return `watch ${facts.kind} objects`;
  return facts.verb
    ? `${facts.verb} ${qualifiedResource(facts) ?? facts.nonResourceURL ?? 'this'}`
    : 'do what it asked';
}

function isClusterWide({ resource, namespace, incomplete }: Facts): boolean {
  return resource !== undefined && !namespace && !incomplete;
}

function scope(facts: Facts): string {
  if (facts.namespace) return ` in namespace ${facts.namespace}`;
  return isClusterWide(facts) ? ' at cluster scope' : '';
}

function canI(facts: Facts): string {
  const { user, verb, namespace, nonResourceURL } = facts;
  const [resource, subresource] = qualifiedResource(facts)?.split('/') ?? [];
  const target = resource ?? nonResourceURL;
  const question = verb && target ? `${shellWord(verb)} ${shellWord(target)}` : '--list';
  const where = namespace ? `-n ${namespace}` : isClusterWide(facts) && '-A';
  const words = [question, subresource && `--subresource=${subresource}`, where, user && `--as=${shellWord(user)}`];
  return `kubectl auth can-i ${words.filter(Boolean).join(' ')}`;
}

export const rbacEscalation: LogClass = {
  code: 'rbac-escalation',
  rank: 220,
  severity: 'error',
  patterns: [/attempting to grant RBAC permissions/, /attempt to grant extra privileges/],
  factPatterns: [
    /(?:user "|user=&\{)(?<user>[^" ]{1,253})/,
    /not currently held: (?<reason>\{.{1,2000}\]\})/,
    REFUSED_OBJECT,
  ],
  facts: ({ user, reason, name }) => ({ user, reason, name }),
  identity: ['user'],
  title: 'May not grant what it lacks',
  message: ({ user, reason }) =>
    `${subject(user)} may not grant permissions that it does not hold itself${reason ? `: ${reason}` : '.'}`,
  meaning: 'RBAC lets nobody create or bind a role that allows more than they may do themselves.',
  cause: 'The role that is being created has gained rules, often in an upgrade, that the role of its creator lacks.',
  nextStep:
    'Take the listed rules out of the new role, or give them to its creator. The verbs escalate and bind work too, but amount to full control.',
  docs: { meaning: 'Someone tried to create or bind a role that allows more than they may do themselves.' },
  examples: [
    {
      text: 'roles.rbac.authorization.k8s.io "a" is forbidden: user "system:serviceaccount:ops:backup" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held:',
      facts: { user: 'system:serviceaccount:ops:backup' },
    },
    {
      text: 'clusterroles.rbac.authorization.k8s.io "agent" is forbidden: user "kim" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held: {APIGroups:[""], Resources:["secrets"], Verbs:["get"]}',
      facts: { name: 'agent', reason: '{APIGroups:[""], Resources:["secrets"], Verbs:["get"]}' },
    },
    {
      text: 'roles.rbac.authorization.k8s.io "agent" is forbidden: attempt to grant extra privileges: [{[get] [] [secrets] [] []}] user=&{kim  [system:authenticated] map[]}',
      facts: { user: 'kim' },
    },
  ],
};
