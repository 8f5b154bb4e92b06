import { Masker } from '../../../src/privacy/masker.ts';
import { maskStandardError } from '../../../src/privacy/output.ts';

maskStandardError(new Masker(['walrus-9']));
console.error('logged walrus-9');
setImmediate(() => {
  if (process.argv[2] === 'throw') throw new Error('crashed on walrus-9');
  void Promise.reject(new Error('crashed on walrus-9'));
});
