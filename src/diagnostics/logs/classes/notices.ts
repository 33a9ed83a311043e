// Routine noise that is about the API server, and no one object.
import { statusExamples, statusPatterns } from '../matching/api-server';
import { API_VERSION } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const watchExpired: LogClass = {
  code: 'watch-expired',
  rank: 550,
  severity: 'info',
  patterns: [
    /oo old resource version/,
    /resourceVersion for the provided (?:watch|list) is too old/,
    /provided continue parameter is too old/,
    /required revision has been compacted/,
    /The event in requested index is outdated and cleared/,
    // client-go tries to stream a list first. A server that cannot do that is no fault, and a refusal has its own class.
    /The watchlist request ended with an error/,
    ...statusPatterns(410, 'Gone'),
  ],
  complaintPatterns: [/very short watch/, /watch chan error/],
  title: 'A watch expired',
  message:
    'The server could not serve a watch from where it was asked to. The client normally lists again and goes on.',
  meaning: 'The server keeps a few minutes of changes, and answers 410 Gone to a watch that starts before them.',
  cause:
    'The resource was quiet for long, or the API server restarted. If it goes on, the client retries with the same old version.',
  nextStep: 'Nothing, unless the controller misses changes. Then restart it, and make it list again after a 410.',
  examples: [
    'watch of *v1.Pod ended with: too old resource version: 10 (25)',
    'The resourceVersion for the provided watch is too old.',
    'The provided continue parameter is too old to display a consistent list result.',
    'etcdserver: mvcc: required revision has been compacted',
    '401: The event in requested index is outdated and cleared (the requested history has been cleared [2051/1033]) [3050]',
    '"The watchlist request ended with an error, falling back to the standard LIST/WATCH semantics" err="the storage feature RequestWatchProgress is disabled"',
    ...statusExamples(410, 'Gone'),
    'watch of *v1.Pod ended with: very short watch: Unexpected watch close - watch lasted less than a second and no items received',
    'watch chan error: rpc error: code = Canceled desc = grpc: the client connection is closing',
  ],
};

export const throttled: LogClass = {
  code: 'throttled',
  rank: 560,
  severity: 'info',
  patterns: [
    /due to (?<wording>client)-side throttling/,
    /reason"?[:=] ?"(?<wording>client)-side throttling/,
    /Throttling request took (?<client>)/,
    /(?<!(?:^Error:|FAILED|[Hh]elm \w{1,20} failed).{0,600})(?<wording>client) rate limiter Wait returned an error/,
    /server has received too many requests/,
    /Too many requests, please try again later/,
    /Error from server \(TooManyRequests\)/,
    /storage is \(re\)initializing/,
    ...statusPatterns(429, 'Too Many Requests'),
    /Waited for \S{1,30}(?: -|,) (?:retries: \d|request: )/,
  ],
  clientPatterns: [/Too Many Requests/],
  facts: ({ wording, client }) => ({ wording: wording ?? (client === undefined ? 'server' : 'client') }),
  identity: ['wording'],
  title: ({ wording = 'server' }) => `Throttled by the ${wording}`,
  message: ({ wording }) =>
    `${wording === 'client' ? "The client's own rate limit" : 'The API server'} is holding requests back. That slows the controller, and loses nothing.`,
  meaning: 'Requests wait, or are retried, because they come faster than a limit allows.',
  cause: ({ wording }) =>
    wording === 'client'
      ? 'Discovery of many API groups at start, or a reconcile loop that is too busy for the QPS setting.'
      : 'The API server is starting or overloaded, and priority and fairness is shedding requests.',
  nextStep: ({ wording }) =>
    wording === 'client'
      ? "If it persists, look for a hot reconcile loop, then raise the client's QPS and burst."
      : 'If it persists, see which priority level is full: kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels',
  docs: {
    meaning: "The client's own rate limit, or the API server's, holds requests back.",
    nextStep: 'If it persists, look for a hot reconcile loop before you raise the limit.',
    facts: { wording: '`client` or `server`' },
  },
  examples: [
    {
      text: 'Waited for 1.2s due to client-side throttling, not priority and fairness, request: GET:https://10.43.0.1:443/apis',
      facts: { wording: 'client' },
    },
    {
      text: '"Waited before sending request" delay="1.2s" reason="client-side throttling, not priority and fairness"',
      facts: { wording: 'client' },
    },
    {
      text: 'Throttling request took 1.04s, request: GET:https://10.43.0.1:443/apis/batch/v1?timeout=32s',
      facts: { wording: 'client' },
    },
    { text: 'client rate limiter Wait returned an error: context deadline exceeded', facts: { wording: 'client' } },
    {
      text: 'the server has received too many requests and has asked us to try again later',
      facts: { wording: 'server' },
    },
    'Too many requests, please try again later.',
    'Error from server (TooManyRequests): please try again later',
    'failed to list *v1.Backup: storage is (re)initializing',
    ...statusExamples(429, 'Too Many Requests'),
    'Waited for 1.2s - retries: 1, retry-after: 1s - request: GET:https://10.43.0.1:443/apis',
    "kopf.clients.errors.APIError: 429, message='Too Many Requests', url=URL('https://10.43.0.1:443/api/v1/pods')",
  ],
};

export const apiDeprecated: LogClass = {
  code: 'api-deprecated',
  rank: 590,
  severity: 'info',
  patterns: [
    /(?<![\w./-])(?<apiVersion>(?:[\w.-]{1,253}\/)?v\d\w{0,20}) (?<kind>[A-Z]\w{0,62}) is deprecated(?: in v[\d.]{1,8}\+)?(?:, unavailable in (?<removedIn>v[\d.]{1,8})\+)?(?:; use (?<replacement>[\w./-]{0,320}v\d\w{0,20}))?/,
    // Any other deprecation that the API server sends as a Warning header
    /warnings\.go:\d{1,5}\] (?<reason>.{0,300}deprecated.{0,300})/,
    /KubeAPIWarningLogger\W{1,10}(?<reason>.{0,300}deprecated[^"]{0,300})/,
    /deprecated.{0,600}\bcode"?[:=] ?299\b/,
    /^Warning: (?<reason>(?:annotation "|(?:spec|metadata)\.)\S{1,300} (?:is )?deprecated.{0,300})/,
    /is deprecated in v1\.\d{1,3}\+/,
  ],
  factForms: { removedIn: /^v\d{1,3}\.\d{1,3}$/, replacement: API_VERSION },
  identity: ['apiVersion', 'kind', 'reason'],
  title: ({ apiVersion = 'An', kind = 'API' }) => `${apiVersion} ${kind} is deprecated`,
  message: ({ apiVersion = 'An', kind = 'API', removedIn, replacement, reason }) =>
    reason
      ? `The API server warns: ${reason}`
      : `${apiVersion} ${kind} is deprecated${removedIn ? `, and gone in Kubernetes ${removedIn}` : ''}. Move to ${replacement ?? 'its successor'} before an upgrade removes it.`,
  meaning: 'The request worked, and the API server added a warning to its answer.',
  cause: 'The client or its manifests were written for an older API.',
  nextStep: 'Upgrade the operator, or migrate the manifests, before you upgrade the cluster.',
  docs: { facts: { reason: "the server's warning, where it names no kind" } },
  examples: [
    {
      text: 'batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob',
      facts: { apiVersion: 'batch/v1beta1', kind: 'CronJob', removedIn: 'v1.25', replacement: 'batch/v1' },
    },
    {
      text: `W0304 10:00:01.000000       1 warnings.go:70] annotation "kubernetes.io/ingress.class" is deprecated, please use 'spec.ingressClassName' instead`,
      wholeLine: true,
    },
    {
      text: '2025-03-04T10:00:01Z INFO KubeAPIWarningLogger spec.keep is deprecated, use spec.retention',
      facts: { reason: 'spec.keep is deprecated, use spec.retention' },
      wholeLine: true,
    },
    'Backup is deprecated, use Snapshot {"code": 299, "agent": "-"}',
    {
      text: 'Warning: spec.template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead',
      wholeLine: true,
    },
    'PodSecurityPolicy is deprecated in v1.21+, unavailable in v1.25+',
  ],
};
