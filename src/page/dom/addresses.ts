/** Gives nothing for text that is no address. */
export function resolveAddress(address: string, base: string): string | undefined {
  return URL.canParse(address, base) ? new URL(address, base).href : undefined;
}

/** Whether going to the address only moves to a fragment of this document. */
export function isInThisDocument(url: string): boolean {
  return url.includes('#') && url.split('#')[0] === location.href.split('#')[0];
}
