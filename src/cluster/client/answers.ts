import type { IncomingHttpHeaders } from 'node:http';
import type { V1Status } from '@kubernetes/client-node';
import { describeAnswer, type WebAnswer } from '../../diagnostics/connection/web-server';
import type { Wire } from '../../model/wire';
import { ApiError } from '../errors';
import { parseObject } from '../json';
import { findMismatch } from './answer-shape';

/** A longer Retry-After is cut to this. */
const MAX_RETRY_AFTER_MS = 300_000;

const ANONYMOUS = /system:(anonymous|unauthenticated)/;
const BAD_TOKEN =
  /(token|jwt|credentials?)[\w ]{0,40}(expired|invalid|revoked|not valid)|(expired|invalid|revoked)[\w ]{0,20}(token|jwt|credential)/i;

export const STATUS_SHAPE = {
  'code?': 'number',
  'message?': 'string',
  'details?': { 'causes?': [{ 'reason?': 'string', 'message?': 'string', 'field?': 'string' }] },
} as const;

interface ResponseHead {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
}

export function parseStatus(text: string): Wire<V1Status> | undefined {
  const value = parseObject(text);
  return value?.kind === 'Status' && !findMismatch(value, STATUS_SHAPE) ? value : undefined;
}

/** Headers that only an API server sets. A gateway may drop them, so their absence proves nothing. */
export function isFromApiServer({ headers }: ResponseHead): boolean {
  return 'audit-id' in headers || 'x-kubernetes-pf-flowschema-uid' in headers;
}

export function isWebPage({ headers }: ResponseHead): boolean {
  return /html/i.test(headers['content-type'] ?? '');
}

/**
 * Whether the answer turns down the login as a whole, and not one permission. An API server says so with a 401. A
 * gateway may say it with a 403 in a format of its own, as Rancher does for an expired token.
 */
export function refusesLogin(head: ResponseHead, text: string): boolean {
  if (head.status !== 401 && head.status !== 403) return false;
  const status = parseStatus(text);
  if (ANONYMOUS.test(status?.message ?? text)) return true;
  if (head.status === 401 && !isWebPage(head)) return true;
  return !status && (/^bearer\b/i.test(head.headers['www-authenticate'] ?? '') || BAD_TOKEN.test(text));
}

export function webAnswer({ status, headers }: ResponseHead, text: string): WebAnswer {
  const { 'content-type': contentType, server, location } = headers;
  return { status, contentType, software: server?.toString(), location, text: parseStatus(text)?.message ?? text };
}

export function apiError(head: ResponseHead, text: string): ApiError {
  const status = head.status < 400 ? 502 : head.status;
  const { message, reason, details } = parseStatus(text) ?? {};
  return new ApiError(
    status,
    message ?? `The server answered ${describeAnswer(webAnswer(head, text))}.`,
    reason,
    details,
    text,
    warningsOf(head),
  );
}

export function retryAfterMs({ headers }: ResponseHead): number {
  const value = headers['retry-after'] ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : 0;
}

/** The texts of `Warning: 299 - "…"` headers, which Node joins with commas. */
export function warningsOf({ headers }: ResponseHead): string[] {
  const header = Buffer.from(headers.warning ?? '', 'latin1').toString();
  return [...header.matchAll(/299 - "((?:[^"\\]|\\.)*)"/g)].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
