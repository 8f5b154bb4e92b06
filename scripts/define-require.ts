/** A banner for a bundle in ES module format that holds CommonJS packages, which `require` Node's modules. */
export const DEFINE_REQUIRE = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";
