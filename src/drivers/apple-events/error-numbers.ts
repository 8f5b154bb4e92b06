// Apple's error numbers, for the server and the JXA worker alike. Their messages are no guide, as macOS translates them.

export const APP_NOT_RUNNING = -600;
const CONNECTION_LOST = -609;
export const CANNOT_CONVERT = -1700;
export const NOT_UNDERSTOOD = -1708;
export const EVENT_TIMED_OUT = -1712;
export const INVALID_INDEX = -1719;
export const NO_SUCH_OBJECT = -1728;
export const NOT_PERMITTED = -1743;
const HANDLER_FAILED = -10000;

/** An app gives these when it has quit, and also while it is starting. */
export const APP_IS_DOWN = [APP_NOT_RUNNING, CONNECTION_LOST];
/** The ways in which a browser says that a window or a tab has gone. */
export const OBJECT_IS_GONE = [NO_SUCH_OBJECT, INVALID_INDEX, HANDLER_FAILED, NOT_UNDERSTOOD];
