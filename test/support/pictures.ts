import { crc32, deflateSync } from 'node:zlib';
import { PNG } from 'pngjs';

export function chunk(type: string, body: Buffer) {
  const content = Buffer.concat([Buffer.from(type), body]);
  const [length, sum] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUInt32BE(body.length);
  sum.writeUInt32BE(crc32(content));
  return Buffer.concat([length, content, sum]);
}

/** Writes a PNG without the product's library. `bytesAt` gives the bytes of one pixel. */
export function pngOf(
  width: number,
  height: number,
  bytesAt,
  { depth = 8, colourType = 6, chunks = [] as Buffer[] } = {},
) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, colourType, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const rowAt = (y) => Buffer.from([0, ...Array.from({ length: width }, (_, x) => bytesAt(x, y)).flat()]);
  const rows = Buffer.concat(Array.from({ length: height }, (_, y) => rowAt(y)));
  const signature = Buffer.from('89504e470d0a1a0a', 'hex');
  const end = chunk('IEND', Buffer.alloc(0));
  return Buffer.concat([signature, chunk('IHDR', header), ...chunks, chunk('IDAT', deflateSync(rows)), end]);
}

export const firstPixelOf = (png: Buffer) => PNG.sync.read(png).data.toString('hex', 0, 3);

/** The title and the first pixel of each picture in an HTML report. */
export function picturesIn(report: string) {
  const pictures = [...report.matchAll(/alt="(\w+)" src="data:image\/png;base64,(.*?)"/g)];
  return pictures.map(([, title, data]) => [title, firstPixelOf(Buffer.from(data, 'base64'))]);
}
