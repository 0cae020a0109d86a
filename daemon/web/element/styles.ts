// An adopted sheet, since a host page's policy may forbid <style>.
export const styles = new CSSStyleSheet();

styles.replaceSync(`
:host {
  --surface: var(--conifer-surface, light-dark(#ffffff, #232927));
  --ground: var(--conifer-ground, light-dark(#eef1ef, #161b19));
  --text: var(--conifer-text, light-dark(#1b2420, #e6ebe8));
  --muted: color-mix(in srgb, var(--text) 66%, var(--surface));
  --accent: var(--conifer-accent, light-dark(#1c7350, #62c79b));
  display: flex;
  flex-direction: column;
  aspect-ratio: 1280 / 876;
  min-height: 0;
  overflow: clip;
  background: var(--ground);
  color: var(--text);
  font: 13px / 1.3 var(--conifer-font, system-ui, sans-serif);
}
:host([toolbar="off"]) { aspect-ratio: 1280 / 800; }
:host([hidden]), :host([toolbar="off"]) .toolbar, [hidden], .site:empty { display: none !important; }
* { box-sizing: border-box; min-width: 0; }
button, input { border: 0; padding: 0; background: none; color: inherit; font: inherit; }
button:enabled { cursor: pointer; }
button:focus-visible, .address:focus-within { outline: 2px solid var(--accent); outline-offset: -2px; }
svg { flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 2;
  stroke-linecap: round; stroke-linejoin: round; }
.icon { display: grid; flex: none; place-items: center; width: 28px; height: 28px; border-radius: 6px; }
.icon:enabled:hover { background: color-mix(in srgb, var(--text) 10%, transparent); }
.icon:disabled { opacity: 0.35; }
.toolbar { container-type: inline-size; }
@container (width >= 1000px) { :host(:not([scale="none"])) .zoom { display: none; } }
@container (width < 520px) { .forward { display: none; } }
@media not (any-pointer: coarse) { .keyboard, .paste { display: none; } }
.toolbar:has(~ .fitted) :is(.zoom, .strip:not(:has(.tab + .tab))) { display: none; }
.fitted .screen > div { overflow: clip !important; }
.fitted canvas { margin: 0 !important; touch-action: pinch-zoom; }
form.loading { background: linear-gradient(90deg, transparent, var(--accent), transparent) bottom left / 40% 3px no-repeat,
  var(--surface); animation: loading 1.1s linear infinite; }
@keyframes loading { from { background-position: -70% 100%; } to { background-position: 170% 100%; } }

.strip, .tabs, .tab, form, .address, .site, .notice { display: flex; align-items: center; }
.strip { height: 36px; padding: 6px 6px 0; gap: 2px; }
.tabs { overflow-x: auto; scrollbar-width: none; }
.tab { width: 200px; min-width: 84px; height: 30px; border-radius: 8px 8px 0 0; color: var(--muted); }
.tab.active { background: var(--surface); color: var(--text); }
.tab > :first-child { flex: 1; height: 100%; padding: 0 4px 0 12px; overflow: hidden; text-align: start;
  text-overflow: ellipsis; white-space: nowrap; }
.tab .icon { width: 22px; height: 22px; margin-right: 4px; }
.tab .icon:disabled { display: none; }
form { height: 40px; margin: 0; padding: 0 6px; gap: 2px; background: var(--surface);
  box-shadow: inset 0 -1px color-mix(in srgb, var(--text) 12%, transparent); }
.address { flex: 1; height: 28px; margin: 0 4px; padding: 0 12px; gap: 12px; border-radius: 14px;
  background: var(--ground); }
.address input { flex: 1; outline: 0; color: var(--muted); text-overflow: ellipsis; }
.address input:focus { color: var(--text); }
.site { flex: none; max-width: 85%; gap: 6px; font-weight: 600; white-space: nowrap; }
.site svg { width: 14px; height: 14px; }
.site em { flex: none; color: light-dark(#9a4a06, #f0b070); font-style: normal; font-weight: 400; }
/* A host that doesn't fit loses its start: its end says whose it is. */
.site span { overflow: hidden; direction: rtl; text-overflow: ellipsis; }

/* Unlike a hidden overflow, a clipped one can't be scrolled to the caret, which would move the picture under a finger. */
.stage { position: relative; flex: 1; min-height: 0; overflow: clip; }
.screen { position: absolute; inset: 0; }
.screen canvas { flex: none; cursor: default !important; }
.drivable canvas { cursor: var(--cursor, default) !important; }
.stage:not(.drivable) canvas { pointer-events: none; }
.veil { position: absolute; inset: 0; display: grid; place-items: center; padding: 24px;
  color: var(--muted); text-align: center; }
/* 16px keeps a phone from zooming in on it. */
textarea { position: absolute; left: var(--x, 0); top: min(var(--y, 0px), 100% - 32px); width: 1px; height: 1px; padding: 0;
  border: 0; opacity: 0; font: 16px sans-serif; resize: none; pointer-events: none; }
textarea.composing { width: auto; height: auto; field-sizing: content; padding: 2px 6px; opacity: 1;
  background: var(--surface); color: var(--text); }
/* A phone pans its own page to a caret that the keyboard would cover. */
.fitted textarea { top: 0; left: 0; }
.secret textarea { -webkit-text-security: disc; }
.sheet { position: absolute; inset: 0; display: flex; align-items: center; justify-content: center; padding: 8px;
  background: #0008; font-size: 16px; }
.sheet > div { display: flex; flex-direction: column; width: 420px; max-height: 100%; padding: 8px; gap: 8px;
  border-radius: 12px; background: var(--surface); }
.sheet p { margin: 8px; overflow: auto; overflow-wrap: anywhere; white-space: pre-wrap; }
.sheet input { flex: none; padding: 10px; border-radius: 6px; background: var(--ground); }
.sheet [role="listbox"] { position: relative; overflow: auto; }
.sheet button { min-height: 44px; padding: 0 16px; border-radius: 6px; }
.sheet [role="option"] { display: block; width: 100%; text-align: start; }
.sheet [aria-selected="true"] { background: var(--ground); font-weight: 600; }
.sheet button:disabled { opacity: 0.4; }
.sheet footer { display: flex; justify-content: end; gap: 8px; }
.notice { position: absolute; top: 12px; left: 50%; width: max-content; max-width: 92%; padding: 6px 6px 6px 14px;
  gap: 10px; translate: -50%; border-radius: 10px; background: var(--surface); box-shadow: 0 4px 20px #0005; }
.action { flex: none; padding: 6px 12px; border-radius: 6px; background: var(--accent); color: var(--surface);
  font-weight: 600; }
`);
