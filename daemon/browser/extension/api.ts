import type { PasskeyReply } from './passkey-protocol.ts';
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

export interface Credentials {
  username: string;
  password: string;
}

export interface Challenge {
  id: number;
  /** Absent for a worker's request. */
  targetId?: string;
  origin: string;
  realm: string;
  proxy: boolean;
  /** The request has been challenged before, so the last answer was refused. */
  again: boolean;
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
  replyToPasskey(port: number, reply: PasskeyReply): Promise<void>;
  /** `prompt` leaves it to Chromium's own dialog, and `cancel` gives the page the site's refusal. */
  answerChallenge(id: number, answer: Credentials | 'prompt' | 'cancel'): Promise<void>;
  /** Removes all that these origins and their sites' frames have stored, but for cookies. */
  clearStorage(origins: string[]): Promise<void>;
  /** Empties the HTTP cache of every site. */
  clearCache(): Promise<void>;
  /** Takes their sites' cookies too, and closes the connections to every site. */
  clearHttpAuth(origins: string[]): Promise<void>;
}

export interface ExtensionEvents {
  cookie: [CookieChange];
  /** All of them, at times when changes come too fast to report each. */
  cookies: [Cookie[]];
  passkeyRequested: [{ port: number; targetId: string; origin: string; request: string }];
  passkeyAnswered: [port: number];
  passkeyEnded: [port: number];
  /** A site or the proxy asks for a name and password. The request waits for `answerChallenge`. */
  challenged: [Challenge];
  titleChanged: [targetId: string];
  activated: [targetId: string];
}

/** The global that holds the methods, and the binding that takes the events. */
export const METHODS = 'conifer';
export const REPORT = 'coniferReport';
