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
  [-1743]: 'Not authorised to send Apple events to Arc.',
  [-10000]: 'AppleEvent handler failed.',
};

export class AppleEventError extends Error {
  errorNumber: number;

  constructor(errorNumber: keyof typeof MESSAGES) {
    super(MESSAGES[errorNumber]);
    this.errorNumber = errorNumber;
  }
}

export function fail(errorNumber: keyof typeof MESSAGES): never {
  throw new AppleEventError(errorNumber);
}
