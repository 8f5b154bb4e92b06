import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const holder = Object.assign(document.querySelector('main'), { id: 'terminal' });
const terminal = new Terminal({ rows: 6 });
terminal.open(holder);
let received = '';
terminal.onData((data) => {
  received += data;
  terminal.write(data.replaceAll('\r', '\r\n'));
});

Object.assign(window, { content: () => received });
