import { continueDownload, startDownload } from '../data/download.ts';
import { borrow } from '../data/library.ts';
import { endPrint, preparePrint } from '../data/print.ts';
import { continueTable, startTable } from '../data/reading.ts';
import { continueRequest, startRequest } from '../data/request.ts';
import type { Library } from '../reading/data.ts';

const commands = {
  startTable,
  continueTable,
  startDownload,
  continueDownload,
  startRequest,
  continueRequest,
  preparePrint,
  endPrint,
};

export type DataCommands = typeof commands;

/** Tables, PDFs, requests and printing, which most documents never need. */
export function loadData(library: Library): DataCommands {
  borrow(library);
  return commands;
}
