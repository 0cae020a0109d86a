// What the daemon and the extension say to each other. Tabs are named by their CDP target ids.

export interface Cookie {
  name: string;
  value: string;
  /** Begins with a dot unless the cookie is for that host only. */
  domain: string;
  path: string;
  secure: boolean;
  httpOnly: boolean;
  sameSite: 'no_restriction' | 'lax' | 'strict' | 'unspecified';
  /** Unix seconds. Absent for a cookie without an expiry. */
  expirationDate?: number;
  partitionKey?: { topLevelSite?: string; hasCrossSiteAncestor?: boolean };
}

export interface CookieChange {
  cookie: Cookie;
  removed: boolean;
}

export interface ExtensionMethods {
  createTab(windowId: number, url: string, active: boolean): Promise<string>;
  moveTab(targetId: string, windowId: number): Promise<void>;
  activateTab(targetId: string): Promise<void>;
  /** The tab whose link opened this one, where CDP names no opener. */
  sourceOf(targetId: string): Promise<string | undefined>;
  /** Whether the browser has read Conifer's policies. */
  hasPolicies(): Promise<boolean>;
  cookies(): Promise<Cookie[]>;
  /** Resolves with the number that Chromium refused. */
  changeCookies(changes: CookieChange[]): Promise<number>;
}

export interface ExtensionEvents {
  cookie: [CookieChange];
  titleChanged: [targetId: string];
  activated: [targetId: string];
}

/** The global that holds the methods, and the binding that takes the events. */
export const METHODS = 'conifer';
export const REPORT = 'coniferReport';
