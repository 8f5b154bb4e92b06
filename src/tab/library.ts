/** The page library, as pieces of script. */
export async function loadLibrary() {
  const { source, hash } = await import('../generated/page-library.ts');
  const name = `globalThis.arcControl_${hash}`;
  const maker = `()=>{${source};return bundle}`;
  return {
    name,
    /** Gives the library, which it brings along. */
    installing: `(${name}??=(${maker})())`,
    /** Leaves the means to make it. As this text never varies, the browser compiles it once for many documents. */
    preloading: `${name}_make=${maker}`,
    /** Gives the library if it is installed or was preloaded. */
    finding: `(${name}??=${name}_make?.())`,
  };
}
