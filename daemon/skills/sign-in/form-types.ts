/** What one frame offers for signing in. Each string but `origin` and the texts is a ref. */
export interface SignInForm {
  origin: string;
  username?: string;
  password?: string;
  /** The field for a one-time code, or the first of a row of boxes. */
  code?: string;
  /** Absent where Enter sends the form. */
  button?: string;
  /** A link or button that leads to the sign-in form. */
  link?: string;
  /** It offers to sign out, if only in a closed menu. */
  signOut: boolean;
  /** Its address or title is that of a sign-in or of a further check, such as an approval on a phone. */
  unfinished: boolean;
  /** The errors that the page shows. */
  errors: string;
  /** The start of its text. */
  text: string;
  /** Of the response that brought the document. */
  status: number;
}
