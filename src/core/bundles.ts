/** An expression that runs one of the embedded bundles and gives its exports, leaving no variable behind. */
export const exportsOf = (source: string) => `(()=>{${source};return bundle})()`;
