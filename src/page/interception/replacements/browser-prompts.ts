import { newChannelName } from '../../scripts/main-world.ts';
import { replace, replaceBuiltIn, type Scope } from './replace.ts';

/** The methods that may wait on a prompt of the browser's own: the interface, its methods, and what they ask for. */
const PROMPTING_METHODS: [string, string[], string][] = [
  ['MediaDevices', ['getUserMedia'], 'permission to use the camera or microphone'],
  ['MediaDevices', ['getDisplayMedia'], 'permission to share the screen'],
  ['PushManager', ['subscribe'], 'permission to show notifications'],
  ['CredentialsContainer', ['get', 'create'], 'a passkey or a saved password'],
  ['Navigator', ['requestMIDIAccess'], 'permission to use MIDI devices'],
  ['USB', ['requestDevice'], 'a USB device'],
  ['HID', ['requestDevice'], 'an input device'],
  ['Bluetooth', ['requestDevice'], 'a Bluetooth device'],
  ['Serial', ['requestPort'], 'a serial port'],
];

/** Printing is kept back, as is a read of the clipboard during our paste. Other prompts go ahead, and are only watched. */
export function replaceBrowserPrompts(scope: Scope): void {
  const { view, ask, signal } = scope;
  replaceBuiltIn(scope, 'print', (callOriginal) => (ask({ kind: 'print' }) ? undefined : callOriginal()));

  /** Gives the function to call once the page has its answer. */
  const noteWaiting = (subject: string) => {
    const answeredEvent = newChannelName();
    ask({ kind: 'permission', subject, answeredEvent });
    return () => void dispatchEvent(new Event(answeredEvent));
  };
  const watch = (holder: object | undefined, name: string, subject: string) =>
    replace(signal, holder, name, (callOriginal, [options]) => {
      // A passkey that is only offered for autofill shows no prompt.
      if (Object(options).mediation === 'conditional') return callOriginal();
      return Promise.resolve(callOriginal()).finally(noteWaiting(subject));
    });

  for (const [holder, names, subject] of PROMPTING_METHODS) {
    for (const name of names) watch(Reflect.get(view, holder)?.prototype, name, subject);
  }
  for (const name of ['read', 'readText']) {
    replace(signal, view.Clipboard?.prototype, name, (callOriginal) => {
      if (ask({ kind: 'clipboardRead' })) return Promise.reject(new DOMException('Not allowed.', 'NotAllowedError'));
      return Promise.resolve(callOriginal()).finally(noteWaiting('permission to read the clipboard'));
    });
  }
  watch(view.Notification, 'requestPermission', 'permission to show notifications');
  watch(view, 'showSaveFilePicker', 'a place to save a file');
  watch(view, 'showDirectoryPicker', 'a folder');
  for (const name of ['getCurrentPosition', 'watchPosition']) {
    replace(signal, view.Geolocation?.prototype, name, (callOriginal, args) => {
      const noteAnswer = noteWaiting('permission to know the location');
      for (const [index, callback] of [args[0], args[1]].entries()) {
        args[index] = (outcome: unknown) => {
          noteAnswer();
          if (typeof callback === 'function') callback(outcome);
        };
      }
      return callOriginal();
    });
  }
}
