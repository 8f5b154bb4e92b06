/** What every session loads. Node takes longer to find and link these hundreds of files than to run them. */
export const BUNDLED = [
  '@modelcontextprotocol/sdk',
  'async-mutex',
  'commander',
  'escape-string-regexp',
  'execa',
  'fastest-levenshtein',
  'proper-lockfile',
  'which',
  'zod',
  'zod-to-json-schema',
];
