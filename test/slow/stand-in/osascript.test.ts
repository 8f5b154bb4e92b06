import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { arc, eventually, jxa, osascript, useArc } from './harness.ts';

useArc();

const STREAMS = `
  ObjC.import('Foundation');
  var input = $.NSFileHandle.fileHandleWithStandardInput;
  function decode(data) { return $.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding); }
  function write(text) {
    $.NSFileHandle.fileHandleWithStandardOutput.writeData($(text).dataUsingEncoding($.NSUTF8StringEncoding));
  }
`;
const ECHO = `${STREAMS}
  write('hello;');
  for (var data; Number((data = input.availableData).length) > 0; ) write(decode(data).js);
`;

test('the final value goes to stdout and console.log to stderr', async () => {
  const { stdout, stderr, exitCode } = await osascript('console.log("aside"); "done"', { stripFinalNewline: false });
  assert.deepEqual({ stdout, stderr, exitCode }, { stdout: 'done\n', stderr: 'aside\n', exitCode: 0 });
});

test('run gets the later arguments', async () => {
  assert.equal((await osascript('function run(argv) { return argv.join("+") }', {}, 'a', 'b c')).stdout, 'a+b c');
});

test('a failure has the form and number that osascript gives it', async () => {
  const thrown = await osascript('throw new Error("no")');
  assert.deepEqual([thrown.exitCode, thrown.stderr], [1, 'execution error: Error: Error: no (-2700)']);
  const refused = await osascript('Application("Arc").windows.byId("x").id()');
  assert.equal(refused.stderr, "execution error: Error: Error: Can't get object. (-1728)");
  assert.match((await osascript('Application("Dia")')).stderr, /Application can't be found\. \(-2700\)/);
});

test('the context is bare ES2019', async () => {
  const missing = 'setTimeout, require, process, URL, TextEncoder, atob, [].at, "".replaceAll, Object.hasOwn';
  const types = await jxa(`[${missing.replace(/(^|, )/g, '$1typeof ')}]`);
  assert.deepEqual(new Set(types), new Set(['undefined']));
  assert.match((await osascript('var a; a?.b')).stderr, /SyntaxError.*\(-2700\)/);
});

test('errors and arrays belong to the script', async () => {
  const body = `var caught; try { tab('x').id() } catch (error) { caught = error }
    [caught instanceof Error, win.tabs.id() instanceof Array]`;
  assert.deepEqual(await jxa(body), [true, true]);
});

test('anything outside the attested surface throws', async () => {
  const uses = [
    'win.tabs.whose({})',
    'win.spaces.byId("x")',
    'win.tabs.properties()',
    'win.tabs.loading()',
    'app.windows.tabs.url()',
    'app.Window()',
    'tab("x").goBack()',
    'tab("x").execute({ javascript: "1" }, { timeout: 1 })',
    'ObjC.import("IOKit")',
    '$.NSFileHandle',
  ];
  const errors = await jxa(`[${uses.map((use) => `errorOf(() => ${use})`)}]`);
  for (const [index, error] of errors.entries()) assert.match(error, /not in the attested JXA surface/, uses[index]);
});

test('the length of data is a string, also at the end of input', async () => {
  const { stdout } = await osascript(`${STREAMS} JSON.stringify(input.availableData.length)`, { input: '' });
  assert.equal(stdout, '"0"');
});

test('input arrives whole, in chunks that ignore lines', async () => {
  const input = 'a line of text\n'.repeat(70_000);
  assert.equal((await osascript(ECHO, { input, stripFinalNewline: false })).stdout, `hello;${input}`);
  assert.equal((await osascript(`${STREAMS} decode(input.availableData).js`, { input: 'line\n' })).stdout, 'l');
});

test('a character split across reads decodes to nil', async () => {
  const source = `${STREAMS} var text = decode(input.availableData); [text.isNil(), typeof ObjC.unwrap(text)]`;
  assert.equal((await osascript(source, { input: 'é' })).stdout, 'true, undefined');
});

test('a worker blocks on its input, is listed while it lives, and exits at the end of input', async () => {
  const worker = osascript(ECHO);
  await once(worker.stdout, 'data');
  assert.deepEqual(arc.workerPids(), [worker.pid]);
  worker.stdin.end('late');
  const { stdout, exitCode } = await worker;
  assert.deepEqual([stdout, exitCode], ['hello;late', 0]);
  await eventually(() => arc.workerPids().length === 0);
});

test('neverGreets withholds output until the process exits', async () => {
  await arc.set({ neverGreets: true });
  const worker = osascript(`${STREAMS} write('hello'); console.log('written'); input.availableData; undefined`);
  let early = '';
  worker.stdout.on('data', (chunk) => (early += chunk));
  await once(worker.stderr, 'data');
  await arc.state();
  assert.equal(early, '');
  worker.stdin.end();
  assert.equal((await worker).stdout, 'hello');
});
