import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { exportFlow } from '../../../src/flows/export/playwright.ts';
import { rebase, withSampleValues } from '../../../src/flows/variables.ts';
import { open, step } from '../../flows/shop.ts';

const request = (url, more = {}) => step('http_request', { url }, more);
const flowOf = (...steps) => ({ version: 1, name: 'x', steps });
const codeOf = (flow, setups = []) => exportFlow(flow, setups, { flowsDir: '/flows', parse: ({ args }) => args }).code;

describe('a saved path that follows an origin', () => {
  it('goes to the base URL, also in the first step', () => {
    for (const origin of ['https://shop.test', 'http://127.0.0.1:47120', 'localhost:3000', 'http://[::1]']) {
      const [moved] = rebase([request(`${origin}{{PATH}}?a=1`)], 'https://staging.test');
      assert.equal(moved?.args.url, 'https://staging.test{{PATH}}?a=1');
    }
  });

  it('is not taken from a variable that is a part of the host or the port', () => {
    for (const url of ['https://shop.test:{{PORT}}/a', 'https://shop.test{{REGION}}.example/a']) {
      assert.equal(rebase([open('https://shop.test/'), request(url)], 'https://staging.test')[1]?.args.url, url);
    }
  });

  it('is checked as a path, and a variable status as a status', () => {
    const { args } = withSampleValues(step('http_request', { url: 'http://localhost:47120{{PATH}}', status: '{{S}}' }));
    assert.deepEqual(args, { url: 'http://localhost:47120/1', status: '200' });
  });

  it('is exported below BASE_URL, from a header in any case', () => {
    const create = request('https://shop.test/orders', { saveAs: { NEXT: 'headers.Location' } });
    const code = codeOf(flowOf(create, request('https://shop.test{{NEXT}}'), open('https://shop.test{{NEXT}}')));
    assert.match(code, /headers\(\)\.location/);
    assert.match(code, /get\(BASE_URL \+ encodeURI\(NEXT\)\)/);
    assert.match(code, /goto\(BASE_URL \+ NEXT\)/);
  });
});

describe('the export of a flow with a setup', () => {
  it("begins in the setup's page, which has its sessionStorage, and counts the flow's tabs from there", () => {
    const back = step('expect', { title_contains: 'A' }, { tab: 1 });
    const flow = flowOf(
      request('https://shop.test/api'),
      open('https://shop.test/a'),
      open('https://shop.test/b'),
      back,
    );
    const code = codeOf(flow, [flowOf(open('https://shop.test/login'))]);
    assert.match(code, /page\.goto\(BASE_URL \+ '\/a'\)[\s\S]*page2\.goto\(BASE_URL \+ '\/b'\)[\s\S]*page\.title/);
  });
});
