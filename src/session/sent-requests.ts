import type { Exchange } from '../drivers/log.ts';

const MAX_EXCHANGES = 1_000;
const MAX_BYTES = 32_000_000;

const bytesOf = ({ url, requestBody, body }: Exchange) => url.length + (requestBody?.length ?? 0) + (body?.length ?? 0);

/** The newest requests that `http_request` has sent for a session, with their answers. They are kept in memory alone. */
export class SentRequests {
  readonly exchanges: Exchange[] = [];
  #bytes = 0;

  add(exchange: Exchange): void {
    this.exchanges.push(exchange);
    this.#bytes += bytesOf(exchange);
    while (this.exchanges.length > MAX_EXCHANGES || this.#bytes > MAX_BYTES) {
      this.#bytes -= bytesOf(this.exchanges.shift() as Exchange);
    }
  }
}
