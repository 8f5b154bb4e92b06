import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { connect } from './host-client.js';

const FORMATS = { png: 'png', jpg: 'jpeg' };

function quit(message) {
  writeFileSync(2, `${message}\n`);
  process.exit(1);
}

const { values, positionals } = parseArgs({
  options: { x: { type: 'boolean' }, o: { type: 'boolean' }, l: { type: 'string' }, t: { type: 'string' } },
  allowPositionals: true,
});
const [socketPath, _jxaModule, file] = positionals;
const format = FORMATS[values.t ?? 'png'];
if (!values.l || !file || !format) quit('usage: screencapture -x -o -l windowid [-t png|jpg] file');

const call = await connect(socketPath, 'screencapture');
const { value, error } = call('capture', { number: Number(values.l), format });
if (error) quit(error.message);
writeFileSync(file, Buffer.from(value, 'base64'));
process.exit();
