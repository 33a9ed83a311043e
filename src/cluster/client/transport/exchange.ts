import type { IncomingHttpHeaders } from 'node:http';
import type { Credential } from '../login/credentials';
import { withSignals } from '../timing/signals';
import type { HttpRequest, HttpResponse, PendingRequest, Transport } from './transport';

const MAX_ERROR_PAGE = 2 ** 20;

/** How long to wait for the server, and what ends the wait sooner. */
export interface Timeouts {
  readonly signals: readonly (AbortSignal | undefined)[];
  /** For the head of the answer, and for each chunk of its body. */
  readonly silenceMs: number;
  /** When the whole answer must have come. */
  readonly deadline?: number;
  /** Called at this interval while nothing arrives. */
  readonly whileSlow?: { readonly everyMs: number; readonly call: () => void };
}

export class RequestTimeout extends Error {
  readonly code = 'ETIMEDOUT';
}

/** One request on the wire, from the head of its answer to the end of the body. No step of it can hang. */
export class Exchange {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;

  private constructor(
    private readonly call: PendingRequest,
    private readonly incoming: HttpResponse,
    private readonly credential: Credential,
    private readonly timeouts: Timeouts,
  ) {
    ({ status: this.status, headers: this.headers } = incoming);
  }

  static async start(
    transport: Transport,
    outgoing: HttpRequest,
    credential: Credential,
    timeouts: Timeouts,
  ): Promise<Exchange> {
    const call = await transport.send(outgoing, credential);
    return new Exchange(call, await within(timeouts, call, call.incoming), credential, timeouts);
  }

  /** The timeout runs only while the reader waits for a chunk, so a slow reader is not mistaken for a silent server. */
  async *chunks(timeouts = this.timeouts): AsyncGenerator<string, void> {
    try {
      for (;;) {
        const { value } = await within(timeouts, this.call, this.incoming.chunks.next());
        if (value === undefined) return;
        yield value;
      }
    } finally {
      this.call.close();
    }
  }

  /** Stops reading once it has more than `most` characters. */
  async text(most: number): Promise<string> {
    let text = '';
    for await (const chunk of this.chunks()) {
      text += chunk;
      if (text.length > most) break;
    }
    return text;
  }

  /** A body that may be quoted to the user. The credential is masked, since a debug page may echo request headers. */
  async errorBody(): Promise<string> {
    const text = await this.text(MAX_ERROR_PAGE);
    const secret = this.credential.authorization?.split(' ')[1] ?? '';
    // Masking a very short credential would garble the server's own words.
    return secret.length < 8 ? text : text.replaceAll(secret, '[masked]');
  }

  close(): void {
    this.call.close();
  }
}

async function within<T>(timeouts: Timeouts, call: PendingRequest, step: Promise<T>): Promise<T> {
  const { signals, silenceMs, deadline = Infinity, whileSlow } = timeouts;
  const timeout = new AbortController();
  const left = deadline - Date.now();
  const reason = left < silenceMs ? 'no complete answer in time' : `no answer for ${silenceMs / 1000} s`;
  const timer = setTimeout(() => timeout.abort(new RequestTimeout(reason)), Math.max(0, Math.min(silenceMs, left)));
  const ticker = whileSlow && setInterval(whileSlow.call, whileSlow.everyMs);
  // After a timeout nobody awaits the step, and closing the request rejects it. An earlier error is thrown below.
  step.catch(() => undefined);
  try {
    return await withSignals([...signals, timeout.signal], () => step);
  } catch (error) {
    call.close();
    throw error;
  } finally {
    clearTimeout(timer);
    clearInterval(ticker);
  }
}
