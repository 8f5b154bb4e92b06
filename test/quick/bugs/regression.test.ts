import assert from 'node:assert/strict';
import { test } from 'node:test';
import { regressionSteps } from '../../../src/bugs/regression.ts';
import { exchange, sampleBug } from '../../bugs/samples.ts';
import { PLANTED } from '../../bugs/shop.ts';

const fill = (value: string) => ({ tool: 'fill', args: { selector: '#a', value } });

test('every form of placeholder becomes a secret where text is entered, and a variable elsewhere', async () => {
  const bug = await sampleBug({
    secrets: { PIN: '4711', MAIL: 'ada@example.com', WORD: 'open sesame' },
    exchanges: [exchange('/me', JSON.stringify({ accessToken: PLANTED.jwt }))],
    steps: [
      fill('4711'),
      fill('{{secret:WORD}} and {{$unique}}'),
      fill(`Bearer ${PLANTED.jwt}`),
      fill(btoa('open sesame')),
      { tool: 'open_url', args: { url: `http://127.0.0.1:9001/reset?token=${PLANTED.urlToken}` } },
      { tool: 'click', args: { selector: 'text=ada@example.com' }, fallbacks: ['[title="ada@example.com"]'] },
    ],
  });
  assert.equal(bug.flow.steps[1].args.value, '9001');
  const { steps, variables, replaced } = regressionSteps(bug);
  const [pin, word, jwt, encoded, open, click] = steps.slice(1);
  assert.deepEqual(
    [pin.args.value, word.args.value, encoded.args.value],
    ['{{secret:PIN}}', '{{secret:WORD}} and {{$unique}}', '{{secret:WORD_IN_BASE64}}'],
  );
  assert.match(jwt.args.value, /^Bearer \{\{secret:\w+\}\}$/);
  assert.equal(open.args.url, 'http://127.0.0.1:9001/reset?token={{MASKED_1}}');
  assert.deepEqual([click.args.selector, click.fallbacks], ['text={{MASKED_2}}', ['[title="{{MASKED_2}}"]']]);
  assert.deepEqual(variables, ['MASKED_1', 'MASKED_2']);
  assert.deepEqual(
    replaced.map(({ step }) => step),
    [1, 3, 4, 5, 6],
  );
});

test('a placeholder in a script is refused, since nothing is filled there', async () => {
  const steps = [{ tool: 'execute_javascript', args: { code: 'signIn("open sesame")' } }];
  const bug = await sampleBug({ secrets: { WORD: 'open sesame' }, steps });
  assert.throws(() => regressionSteps(bug), /script of step 1 holds the masked secret WORD/);
});
