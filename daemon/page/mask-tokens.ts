const HIDDEN = '[hidden]';
const NAME = String.raw`[\w.-]{0,30}(?:token|secret|passw(?:or)?d|pwd|api.?key|auth\w{0,9}|credential|signature|session\w{0,3}|otp)`;

const PATTERNS = [
  /(?<=\b(?:Bearer|Basic) )[\w+/=.~-]{8,}/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  new RegExp(String.raw`(?<=[?&#;](?:${NAME}|key|code|sig|sid)=)[^&#\s"]+`, 'gi'),
  new RegExp(String.raw`(?<=\b${NAME}["']?\s?[:=]\s?["']?)(?!Bearer |Basic )[^\s"'&,;}]{4,}`, 'gi'),
];

/** Hides what looks like a credential in an address or a line of a log. It goes by names and shapes, so it can miss one. */
export function maskTokens(text: string): string {
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, HIDDEN), text);
}
