// What the browsers' dictionaries have in common. Specifiers are lazy: every call in a dictionary but `byId`, and every
// `length`, is one Apple Event.

/** What JXA gives for any app. A dialect adds the members of its own dictionary. */
export interface App {
  /** The one member that sends no event, and so does not launch the app. */
  running(): boolean;
  activate(): void;
}

/** A tab that does not exist until it is pushed into a collection. */
export interface NewTab {
  readonly isNewTab: unique symbol;
}

export interface BrowserApp extends App {
  Tab(properties: { url: string }): NewTab;
}

/** JXA reads a property by calling it, and writes it by assignment. */
export interface HasUrl {
  get url(): () => string | null;
  set url(url: string | (() => string | null));
}
