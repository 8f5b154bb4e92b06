import assert from 'node:assert/strict';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { type ParseError, parse } from 'jsonc-parser';
import { openJsonConfig } from '../../src/cli/setup/json-config.ts';
import { tempFolder } from '../support/server.ts';

const ENTRY = { command: '/bin/node', args: ['C:\\a "b" $&\\main.js'], env: { A: '1' } };
const open = (file: string) => openJsonConfig(file, 'servers');
const read = (file: string) => readFileSync(file, 'utf8');

function fileWith(content: string | Buffer) {
  const file = join(tempFolder(), 'mcp.json');
  writeFileSync(file, content);
  return file;
}

function contentOf(text: string) {
  const errors: ParseError[] = [];
  const content = parse(text.replace(/^\uFEFF/, ''), errors, { allowTrailingComma: true, allowEmptyContent: true });
  assert.deepEqual(errors, [], text);
  return content;
}

const commentsIn = (text: string) => text.match(/\/\/ \w+|\/\* \w+ \*\//g);
const USUAL = '{\n  // above\n  "servers": {\n    "other": { "command": "x" } // beside\n    // below\n  }\n}\n';

describe("a client's JSON file", () => {
  const restorable = {
    comments: USUAL,
    'a BOM, CRLF and tabs': `\uFEFF${USUAL.replaceAll('\n', '\r\n').replaceAll('  ', '\t')}`,
    'trailing commas': '{\n  "servers": {\n    "other": { "args": ["a",], } /* before */ , // after\n  },\n}',
  };
  const others = {
    nothing: '',
    'only space': ' \n',
    'only a comment': '// empty',
    'one line': '{"theme":"dark","servers":{"other":{}}}',
    'no servers': '{ "inputs": [] // none\n}',
    'null for its servers': '{"servers":null}',
    'only a comment among its servers': '{"servers":{ // none\n}}',
    'its servers twice': '{"servers":{"arc-control":{}},"servers":{"other":{}}}',
    'its entry twice': '{"servers":{"arc-control":{},"arc-control":{"env":null},}}',
    'its entry first': '{"servers":{ // first\n"arc-control":{} /* between */ , "other":{}}}',
    'its entry last': '{"servers":{"other":{}, // last\n"arc-control":{}}}',
  };
  for (const [name, text] of Object.entries({ ...restorable, ...others })) {
    it(`gains and loses the entry, and nothing else, with ${name}`, async () => {
      const file = fileWith(text);
      const before = contentOf(text);
      const { 'arc-control': _, ...servers } = before?.servers ?? {};
      await (await open(file)).write(ENTRY);
      assert.deepEqual(contentOf(read(file)), { ...before, servers: { ...servers, 'arc-control': ENTRY } });
      await (await open(file)).remove();
      assert.deepEqual(contentOf(read(file)), { ...before, servers });
      assert.deepEqual(commentsIn(read(file)), commentsIn(text));
      if (name in restorable) assert.equal(read(file), text);
    });
  }

  it('gains lines in its own style, with each comment where it was', async () => {
    const file = fileWith('{\r\n\t"servers": {\r\n\t\t"a": {} // beside\r\n\t}\r\n}');
    await (await open(file)).write({ command: 'x' });
    const added = '\t\t"arc-control": {\r\n\t\t\t"command": "x"\r\n\t\t}';
    assert.equal(read(file), `{\r\n\t"servers": {\r\n\t\t"a": {}, // beside\r\n${added}\r\n\t}\r\n}`);
  });

  it('keeps the comments inside the entry', async () => {
    const file = fileWith('{"servers":{"arc-control":{"command":"x", // why\n"env":{"A":"0", /* mine */ "B":"2"}}}}');
    await (await open(file)).write(ENTRY);
    assert.deepEqual([(await open(file)).entry, commentsIn(read(file))], [ENTRY, ['// why', '/* mine */']]);
  });

  it('keeps what its client wrote in the meantime', async () => {
    const file = fileWith('{}');
    const config = await open(file);
    writeFileSync(file, '{"later":1}');
    await config.write(ENTRY);
    assert.equal(contentOf(read(file)).later, 1);
  });

  it('keeps its mode, and stays a link, even to a file that is not there yet', async () => {
    const [shared, own, absent] = [fileWith('{}'), fileWith('{}'), join(tempFolder(), 'mcp.json')];
    chmodSync(shared, 0o664);
    chmodSync(own, 0o600);
    for (const target of [shared, own, absent]) {
      const link = join(tempFolder(), 'mcp.json');
      symlinkSync(target, link);
      await (await open(link)).write(ENTRY);
      assert.deepEqual([lstatSync(link).isSymbolicLink(), (await open(target)).entry], [true, ENTRY]);
    }
    assert.deepEqual(
      [shared, own, absent].map((file) => statSync(file).mode & 0o777),
      [0o664, 0o600, 0o600],
    );
  });

  const unusable = [
    ['{\n "a": 1\n "b": 2}', /line 3, column 2/],
    ['[]', /content must be a JSON object/],
    ['{"servers":[]}', /"servers" must be/],
    ['{"servers":{"arc-control":{"env":"A=1"}}}', /"env" of "arc-control" must be/],
    ['['.repeat(50_000), /nested/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
    [Buffer.from('{"a":"é"}', 'latin1'), /not UTF-8/],
  ];
  it('is refused with its name and the cause, if it cannot be used', async () => {
    for (const [content, cause] of unusable) {
      const file = fileWith(content);
      await assert.rejects(open(file), ({ message }) => message.includes(file) && cause.test(message));
    }
  });
});
