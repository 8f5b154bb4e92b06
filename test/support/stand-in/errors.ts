import type { Page } from './engine.ts';

const MESSAGES = {
  12: 'Executing JavaScript through AppleScript is turned off.',
  [-600]: "Application isn't running.",
  [-609]: 'Connection is invalid.',
  [-1700]: "Can't convert types.",
  [-1701]: 'Please provide a valid URL property for the make new tab command.',
  [-1708]: 'Message not understood.',
  [-1712]: 'AppleEvent timed out.',
  [-1719]: 'Invalid index.',
  [-1728]: "Can't get object.",
  [-10000]: 'AppleEvent handler failed.',
};

export class AppleEventError extends Error {
  errorNumber: number;

  constructor(errorNumber: number, message = MESSAGES[errorNumber]) {
    super(message);
    this.errorNumber = errorNumber;
  }
}

export function fail(errorNumber: number, message?: string): never {
  throw new AppleEventError(errorNumber, message);
}

/** Gives no reply for as long as the page is open. */
export async function hang(page: Page) {
  if (!page.closed) await new Promise((resolve) => page.once('closed', resolve));
  fail(-10000);
}
