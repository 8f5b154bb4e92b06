const MAX_CALL_ARGUMENTS = 30_000;

export function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let start = 0; start < bytes.length; start += MAX_CALL_ARGUMENTS) {
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + MAX_CALL_ARGUMENTS));
  }
  return btoa(binary);
}

export async function blobToBase64(blob: Blob): Promise<string> {
  return toBase64(new Uint8Array(await blob.arrayBuffer()));
}

export function fromBase64(base64: string): ArrayBuffer {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)).buffer;
}
