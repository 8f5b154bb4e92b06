import { writeFileSync } from 'node:fs';
import { connect } from './host-client.js';

const [socketPath, _jxaModule, ...options] = process.argv.slice(2);
const call = await connect(socketPath, 'ps');
const isKnown = options.join(' ') === '-axww -o pid=,lstart=,command=';
const { value, error } = isKnown
  ? call('listProcesses')
  : { error: { message: 'The stand-in lacks that form of ps.' } };
writeFileSync(error ? 2 : 1, `${error?.message ?? value}\n`);
process.exit(error ? 1 : 0);
