import assert from 'node:assert/strict';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { it } from 'node:test';
import { execaNode } from 'execa';
import fc from 'fast-check';
import { Placeholders } from '../../../src/bugs/redaction/placeholders.ts';
import { excerpt, splitIntoExcerpts } from '../../../src/core/excerpt.ts';
import { foldSpace } from '../../../src/core/text.ts';
import { Masker } from '../../../src/privacy/masker.ts';
import { leakIn, passphrases, passwords, tokens } from '../../support/secrets.ts';

const secrets = fc.oneof(passwords, passphrases, tokens);
const RESHAPINGS = [
  (text) => text,
  foldSpace,
  encodeURIComponent,
  (text) => new URLSearchParams({ q: text }).toString().slice(2),
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`),
  (text) => text.replace(/[\\_*[\]|]/g, '\\$&'),
];
const reshapings = fc.constantFrom(...RESHAPINGS);

it('masks a secret whole, and nothing else, after any one reshaping', () => {
  fc.assert(
    fc.property(secrets, reshapings, (secret, reshape) => {
      assert.equal(new Masker([secret]).mask(`before=${reshape(secret)}/after`), 'before=[hidden]/after');
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

it('leaves no piece of a secret that is reshaped twice and cut twice', () => {
  const cuts = fc.integer({ min: 1, max: 300 });
  fc.assert(
    fc.property(secrets, reshapings, cuts, cuts, (secret, reshape, first, second) => {
      const shortened = excerpt(foldSpace(excerpt(`some words ${reshape(secret)} more`, first)), second);
      const masked = new Masker([secret]).mask(JSON.stringify(shortened));
      assert.equal(leakIn(masked, secret, 1), undefined, masked);
    }),
    { seed: 2, numRuns: 1_000 },
  );
});

it('leaves no piece of a secret on either side of a split', () => {
  fc.assert(
    fc.property(secrets, fc.integer({ min: 5, max: 100 }), (secret, maxChars) => {
      const masker = new Masker([secret]);
      const pieces = splitIntoExcerpts(`some words ${secret} more`, maxChars).map((piece) => masker.mask(piece));
      assert.equal(leakIn(pieces.join(''), secret, 1), undefined, pieces.join('|'));
    }),
    { seed: 3, numRuns: 300 },
  );
});

it('leaves no piece of a secret that inline tags divide, and every tag', () => {
  const tags = fc.constantFrom('<b>', '</mark>', '<wbr>', '<a href="/a?b>c" title="">', '</span><span class="d">');
  const places = fc.array(fc.tuple(fc.nat(), tags), { minLength: 1, maxLength: 8 });
  const escaped = (character) => character.replace(/[&<>]/, `&#${character.charCodeAt(0)};`);
  fc.assert(
    fc.property(secrets, places, (secret, inserted) => {
      const characters = [...secret].map(escaped);
      for (const [place, tag] of inserted) characters[place % characters.length] += tag;
      const masker = new Masker([secret]);
      const masked = masker.mask(masker.maskAcrossTags(`<p>before ${characters.join('')} after</p>`));
      assert.equal(leakIn(masked, secret, 1), undefined, masked);
      for (const [, tag] of inserted) assert.ok(masked.includes(tag), masked);
    }),
    { seed: 4, numRuns: 300 },
  );
  assert.equal(new Masker(['1012']).maskAcrossTags('<td>10</td><td>12</td>'), '<td>10</td><td>12</td>');
});

it('cuts like any other cut where there is no secret', () => {
  const mask = (text) => new Masker(['walrus-9']).mask(text);
  assert.equal(mask(excerpt('a walrus-8 swims', 7)), 'a walru…');
  assert.equal(mask(excerpt('a walrus-9 swims', 7)), 'a [hidden]…');
  assert.deepEqual(splitIntoExcerpts('a walrus-9 swims and swims and dives', 7).slice(0, 2).map(mask), [
    'a [hidden]',
    '[hidden] swi',
  ]);
  assert.equal(mask(excerpt(`${excerpt('abcdef', 2)} ghijkl`, 6)), 'ab… gh…');
});

it('masks a key and each of its lines, and a secret of 200,000 characters', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2_048 });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const huge = randomBytes(150_000).toString('base64');
  const masker = new Masker([pem, huge]);
  assert.equal(masker.mask(JSON.stringify({ pem, huge })), '{"pem":"[hidden]\\n","huge":"[hidden]"}');
  for (const line of pem.split('\n').filter(({ length }) => length === 64)) {
    assert.equal(masker.mask(`<li>${line}</li>`), '<li>[hidden]</li>');
  }

  const placeholders = new Placeholders();
  placeholders.addTyped(huge, 'secret', 'HUGE');
  assert.equal(placeholders.replaceIn(`key=${encodeURIComponent(huge)}&page=2`), 'key=Masked_Value_001&page=2');
});

it('does not tell whether a guess at the next letter is right', () => {
  const masker = new Masker(['-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC']);
  const [right, wrong] = ['MII', 'MIX'].map((guess) => masker.mask(`-----BEGIN PRIVATE KEY----- ${guess}`));
  assert.equal(right.replace('MII', ''), wrong.replace('MIX', ''));
});

it('leaves the site of a secret address, and text that only looks like an escape does not hide a secret', () => {
  const hook = 'https://hooks.example.com/T0ZKQ/B0XWV/qJzKvXwQjZkVxWqJzKvXwQjZ';
  const masker = new Masker([hook, '41-night']);
  assert.equal(masker.mask(`${hook} https://hooks.example.com/docs`), '[hidden] https://hooks.example.com/docs');
  assert.equal(masker.mask('100%41-night'), '100%[hidden]');
});

it('masks what is written to stderr, a crash included', async () => {
  const script = new URL('./crash.ts', import.meta.url);
  for (const how of ['throw', 'reject']) {
    const { stderr, exitCode } = await execaNode(script, [how], { nodeOptions: ['--import=tsx'], reject: false });
    assert.equal(exitCode, 1);
    assert.match(stderr, /logged \[hidden\].*crashed on \[hidden\]/s);
    assert.doesNotMatch(stderr, /walrus/);
  }
});
