/** No call lasts longer. */
const KEPT_MS = 60_000;

interface ReceiptRequest {
  /** The same for every try of one script. */
  id: string;
  /** If it is given, the script runs in that document and no other. */
  documentId?: string;
  /** The scripts whose replies have arrived, and whose receipts can go. */
  received: string[];
}

export interface Receipt {
  documentId: string;
  hasRun: boolean;
  /** Missing if the script threw, or gave no string. */
  value?: string;
}

interface ReceiptStore {
  documentId: string;
  receipts: Map<string, { value: unknown; until: number }>;
}

/** This runs in the page. Its reply is never empty, and has two lines of its own before the script's value. */
function runOnce(request: ReceiptRequest, keptMs: number, run: () => unknown): string {
  const key = Symbol.for('arc-control-mcp receipts');
  const world = globalThis as { [key]?: ReceiptStore };
  world[key] ??= { documentId: crypto.getRandomValues(new Uint32Array(2)).join('-'), receipts: new Map() };
  const { documentId, receipts } = world[key];
  if (request.documentId && request.documentId !== documentId) return `${documentId}\nskipped\n`;
  for (const [id, { until }] of receipts) if (request.received.includes(id) || until < Date.now()) receipts.delete(id);

  let receipt = receipts.get(request.id);
  if (!receipt) {
    receipt = { value: undefined, until: Date.now() + keptMs };
    receipts.set(request.id, receipt);
    try {
      receipt.value = run();
    } catch {
      // It has run, and has no value.
    }
  }
  return typeof receipt.value === 'string' ? `${documentId}\nvalue\n${receipt.value}` : `${documentId}\nnone\n`;
}

/** An expression that runs `expression` at most once in a document, and gives the same value each time it is sent. */
export function withReceipt(request: ReceiptRequest, expression: string): string {
  return `(${runOnce})(${JSON.stringify(request)},${KEPT_MS},()=>(${expression}))`;
}

export function readReceipt(reply: string): Receipt {
  const [documentId = '', outcome = ''] = reply.split('\n', 2);
  const value = outcome === 'value' ? reply.slice(`${documentId}\n${outcome}\n`.length) : undefined;
  return { documentId, hasRun: outcome !== 'skipped', value };
}
