/** What one frame offers for signing in. Each string but `origin` and the texts is a ref. */
export interface SignInForm {
  origin: string;
  username?: string;
  /** That field holds a name. */
  isNamed: boolean;
  password?: string;
  /** The field for a one-time code, or the first of a row of boxes. */
  code?: string;
  /** Absent where Enter sends the form. */
  button?: string;
  /** A link or button that leads to the sign-in form. */
  link?: string;
  /** Links and buttons such as "Sign in with …". */
  providers: { ref: string; label: string }[];
  /** The one button, on a page without fields, that lets the sign-in go on. */
  consent?: string;
  /** It offers to sign out. A closed menu counts, unless an offer to sign in is hidden too. */
  signOut: boolean;
  /** The errors that the page shows. */
  errors: string;
  /** The start of its text. */
  text: string;
}

/** What a frame tells of being signed in. */
export interface SignInSigns {
  /** It has a field for an account's name, password or code. */
  form: boolean;
  /** It asks for a password for something else: a new one, or to unlock or change the account. */
  otherPassword: boolean;
  /** It offers a way to sign in. */
  link: boolean;
  consent: boolean;
  signOut: boolean;
  /** Whether it is a step before the account, such as an approval on a phone or new terms to accept. */
  step: 'certain' | 'possible' | 'none';
  /** It is empty, or an error. */
  broken: boolean;
}

/** A visitor without cookies is sent to a sign-in, or gets the same words, or something else. */
export type StrangersView = 'sign_in' | 'same' | 'other';

export const SIGN_IN_SCRIPT = 'dist/skills/injected/sign-in-form.entry.js';
