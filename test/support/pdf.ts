import { PDFDocument } from '@cantoo/pdf-lib';

/** A PDF with a page for each text. An empty text gives a page with a drawing and no words. */
export async function pdfOf(texts: string[], { password = '', paddingBytes = 0 } = {}): Promise<Buffer> {
  const pdf = await PDFDocument.create();
  for (const text of texts) {
    const page = pdf.addPage();
    if (text) page.drawText(text, { x: 50, y: 700, size: 10 });
    else page.drawRectangle({ x: 50, y: 50, width: 200, height: 200 });
  }
  if (paddingBytes > 0) pdf.context.register(pdf.context.stream(new Uint8Array(paddingBytes)));
  if (password) pdf.encrypt({ userPassword: password, ownerPassword: password });
  return Buffer.from(await pdf.save());
}
