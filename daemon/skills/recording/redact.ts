import type { HandoffDetail, RecordedAction } from '../../contract/handoffs.ts';
import { mapStrings } from '../format/template.ts';

export const HIDDEN = '[hidden]';
/** Anything shorter would be found in every text, so it is taken out only where it stands alone in a URL. */
export const SHORTEST_SEARCHED = 4;
const SECRET_PARAMETER = /pass(w|$)|pwd|secret|token|otp|cv[cv]/i;
const URL_KEYS = /^(url|\w+_url|href)$/;
/** These hold our own words, never a page's. */
const OWN_KEYS =
  /^(of|as|data|at|\w+_at|tab|type|kind|by|role|tag|origin|handoff_id|method|controller_\w+|button|test|take|ticksAll)$/;

export interface Known {
  redact(text: string): string;
  /** The values of secret fields, and those fields' names. */
  values: string[];
  fields: Set<string>;
}

function redactUrl(url: string, { redact, values, fields }: Known): string {
  const [, scheme = '', host = '', rest = ''] =
    /^(?:(\w+:\/\/)(?:[^/?#]*@)?([^/?#]*))?(.*)$/s.exec(url) ?? [];
  const bare = rest.replace(/(?<=[?&#;])([^=&#?]+)=([^&#]+)/g, (pair) => {
    const [[name = '', value = ''] = []] = new URLSearchParams(pair);
    const secret =
      fields.has(name) ||
      values.includes(value) ||
      SECRET_PARAMETER.test(name) ||
      (name === 'code' && value.length >= 6);
    return secret ? `${pair.split('=')[0]}=${HIDDEN}` : pair;
  });
  return scheme + host + redact(bare);
}

/** Takes secrets out of a recording, also where a page repeated them in its text or its URL. */
export function redactRecording<T>(recording: T, known: Known): T {
  return mapStrings(recording, (text, path) => {
    const key = String(path.at(-1));
    if (URL_KEYS.test(key)) return redactUrl(text, known);
    return OWN_KEYS.test(key) ? text : known.redact(text);
  });
}

/**
 * What was done and on which sites, with no text. Any field may have taken a secret, and a page may repeat it in
 * any spelling, in its words or its address.
 */
export function withoutWords(handoff: HandoffDetail): HandoffDetail {
  const site = (url: string) => URL.parse(url)?.origin ?? '';
  return {
    ...handoff,
    start_url: site(handoff.start_url),
    current_url: site(handoff.current_url),
    nav: handoff.nav.map(({ at, url }) => ({ at, url: site(url) })),
    form_submit: handoff.form_submit.map(({ at, url, method, fields }) => ({
      ...{ at, method, url: site(url) },
      fields: fields.map(({ name }) => ({ name, redacted: true })),
    })),
    xhr_submit: handoff.xhr_submit.map(({ at, url, method }) => ({ at, method, url: site(url) })),
    clicked_action: handoff.clicked_action.map(({ at, url, role }) => ({ at, role, url: site(url) })),
    actions: handoff.actions.map(({ type, at }) => ({ type, at }) as RecordedAction),
  };
}
