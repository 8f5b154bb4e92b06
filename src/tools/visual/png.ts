import { crc32, inflateSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { messageOf, ToolError } from '../../core/errors.ts';

const MAX_PIXELS = 40_000_000;
const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
/** The signature and the header chunk. */
const HEADER_BYTES = 33;
const MAX_BYTES_PER_PIXEL = 8;
const MARK = 'Software\0arc-control-mcp ';

/** By how a file begins: what it is, when it is no PNG. */
const OTHER_FILES: [start: RegExp, problem: string][] = [
  [/^$/, 'It is empty'],
  [/^\xff\xd8\xff/, 'It is a JPEG, whatever its name says. Export it as a PNG'],
  [/^RIFF.{4}WEBP/s, 'It is a WebP image, whatever its name says. Export it as a PNG'],
  [/^(?:\xef\xbb\xbf)?version https:\/\/git-lfs/, 'It is a Git LFS pointer, and not the picture. Run git lfs pull'],
  [/^\x89PNG/, 'Its line endings were converted, or it was cut short. Mark *.png as binary in .gitattributes'],
];

/** Four bytes a pixel: red, green, blue and alpha. */
export interface Bitmap {
  width: number;
  height: number;
  data: Buffer;
}

function* chunksOf(file: Buffer) {
  for (let start = SIGNATURE.length; start + 12 <= file.length; ) {
    const end = start + 12 + file.readUInt32BE(start);
    yield { type: file.toString('latin1', start + 4, start + 8), body: file.subarray(start + 8, end - 4), end };
    start = end;
  }
}

/** `method` is set for a file that `withMark` made. */
export function decodePng(file: Buffer, name: string): Bitmap & { method?: string } {
  const refuse = (problem: string) => new ToolError('invalid_file', `${name} cannot be used. ${problem}.`);
  if (!file.subarray(0, SIGNATURE.length).equals(SIGNATURE)) {
    const start = file.toString('latin1', 0, 100);
    throw refuse(OTHER_FILES.find(([pattern]) => pattern.test(start))?.[1] ?? 'It is not a PNG');
  }
  const [width, height] = file.length < HEADER_BYTES ? [0, 0] : [file.readUInt32BE(16), file.readUInt32BE(20)];
  if (width * height > MAX_PIXELS) {
    throw refuse(`At ${width}x${height} it is over the limit of ${MAX_PIXELS / 1e6} million pixels`);
  }
  const chunks = [...chunksOf(file)];
  const end = chunks.find(({ type }) => type === 'IEND')?.end;
  if (!end || width * height === 0) throw refuse('It is damaged or cut short');
  const bodiesOf = (wanted: string) => chunks.filter(({ type }) => type === wanted).map(({ body }) => body);
  const mark = bodiesOf('tEXt')
    .map(String)
    .find((text) => text.startsWith(MARK));
  try {
    // pngjs would unpack an interlaced file to any size, and overlooks some damage.
    inflateSync(Buffer.concat(bodiesOf('IDAT')), { maxOutputLength: (width * MAX_BYTES_PER_PIXEL + 8) * height });
    // Some editors leave data of their own after the end.
    return { width, height, data: PNG.sync.read(file.subarray(0, end)).data, method: mark?.slice(MARK.length) };
  } catch (error) {
    throw refuse(`It is damaged: ${messageOf(error)}`);
  }
}

export function encodePng({ width, height, data }: Bitmap): Buffer {
  // To try every filter on every row takes several times as long.
  return PNG.sync.write({ width, height, data } as PNG, { filterType: 1, deflateLevel: 6, deflateStrategy: 0 });
}

/** Notes in a PNG that this program took it, and by which method. */
export function withMark(file: Buffer, method: string): Buffer {
  const content = Buffer.from(`tEXt${MARK}${method}`);
  const chunk = Buffer.alloc(content.length + 8);
  chunk.writeUInt32BE(content.length - 4);
  content.copy(chunk, 4);
  chunk.writeUInt32BE(crc32(content), content.length + 4);
  return Buffer.concat([file.subarray(0, HEADER_BYTES), chunk, file.subarray(HEADER_BYTES)]);
}
