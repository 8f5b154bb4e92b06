/** Whether a document's own address is that of the page which the browser shows for a failed load. */
export function isErrorPage(url: string): boolean {
  return url.startsWith('chrome-error:');
}
