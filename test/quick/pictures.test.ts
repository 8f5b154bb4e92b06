import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { differenceBetween, exportScaleOf, shrink } from '../../src/tools/visual/bitmaps.ts';
import { decodePng, withMark } from '../../src/tools/visual/png.ts';
import { chunk, pngOf } from '../support/pictures.ts';

const [BLUE, GREY, CLEAR] = [
  [0, 0, 255, 255],
  [40, 40, 40, 255],
  [0, 255, 0, 0],
];
const isInBox = (x, y) => x >= 4 && x < 12 && y >= 4 && y < 12;
const boxOn = (background) => (x, y) => (isInBox(x, y) ? BLUE : background);
const read = (file) => decodePng(file, 'a.png');
const clean = pngOf(20, 20, boxOn(GREY));
const page = read(clean);

describe('reading a picture', () => {
  const palette = chunk('PLTE', Buffer.from([40, 40, 40, 0, 0, 255]));
  const alike = {
    'a palette': pngOf(20, 20, (x, y) => [Number(isInBox(x, y))], { colourType: 3, chunks: [palette] }),
    '16 bits': pngOf(20, 20, (x, y) => boxOn(GREY)(x, y).flatMap((byte) => [byte, byte]), { depth: 16 }),
    'no alpha': pngOf(20, 20, (x, y) => boxOn(GREY)(x, y).slice(0, 3), { colourType: 2 }),
    "an editor's chunks": pngOf(20, 20, boxOn(GREY), { chunks: [chunk('tEXt', Buffer.from('Software\0Figma'))] }),
    'data after its end': Buffer.concat([clean, Buffer.from('\r\n')]),
  };
  for (const [name, file] of Object.entries(alike)) {
    it(`gives the same pixels for one with ${name}`, () => assert.deepEqual(read(file), page));
  }

  const huge = Buffer.from(clean);
  huge.writeUInt32BE(3_000_000, 16);
  const flipped = Buffer.from(clean);
  flipped[50] ^= 0xff;
  const refused = [
    [Buffer.from('ffd8ffe000104a464946', 'hex'), /a\.png cannot be used\. It is a JPEG/],
    [Buffer.from('version https://git-lfs.github.com/spec/v1\r\noid sha256:1\r\n'), /Git LFS pointer.*git lfs pull/],
    [Buffer.from(clean.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'), /line endings/],
    [Buffer.alloc(0), /is empty/],
    [Buffer.from('<svg/>'), /not a PNG/],
    [clean.subarray(0, 60), /cut short/],
    [flipped, /damaged/],
    [huge, /3000000x20 it is over the limit/],
  ];
  for (const [file, message] of refused) {
    it(`refuses with ${message}`, () => assert.throws(() => read(file), { code: 'invalid_file', message }));
  }

  it('knows one that it took itself', () => {
    assert.deepEqual(read(withMark(clean, 'devtools')), { ...page, method: 'devtools' });
  });
});

describe('comparing pictures', () => {
  it('shrinks an export to the size of the page', () => {
    const large = read(pngOf(60, 60, (x, y) => boxOn(GREY)(Math.floor(x / 3), Math.floor(y / 3))));
    assert.equal(exportScaleOf(large, page), 3);
    assert.deepEqual(shrink(large, 3).data, page.data);
    assert.equal(exportScaleOf({ width: 40, height: 39 }, page), 2);
    assert.equal(exportScaleOf({ width: 40, height: 60 }, page), undefined);
  });

  it("lays a transparent picture on the page's background, and still finds what the page has added there", () => {
    const design = read(pngOf(20, 20, boxOn(CLEAR)));
    assert.equal(differenceBetween(design, page).pixels, 0);
    const added = read(pngOf(20, 20, (x, y) => (x >= 15 && y >= 16 ? BLUE : boxOn(GREY)(x, y))));
    const { pixels, area } = differenceBetween(design, added);
    assert.deepEqual({ pixels, area }, { pixels: 20, area: { x: 15, y: 16, width: 5, height: 4 } });
  });

  it('overlooks a colour that is slightly off, and no other', () => {
    const pixelsOn = (colour) => differenceBetween(page, read(pngOf(20, 20, boxOn(colour)))).pixels;
    assert.equal(pixelsOn([43, 42, 38, 255]), 0);
    assert.equal(pixelsOn([70, 70, 70, 255]), 20 * 20 - 8 * 8);
  });
});
