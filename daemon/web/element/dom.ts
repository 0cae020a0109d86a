const ICONS = {
  back: 'M19 12H5m6-6-6 6 6 6',
  forward: 'M5 12h14m-6-6 6 6-6 6',
  reload: 'M19.5 13a7.5 7.5 0 1 1-2-6.2L20 9m0-5v5h-5',
  close: 'M7 7l10 10M17 7 7 17',
  plus: 'M12 6v12M6 12h12',
  lock: 'M6 11h12v9H6zm3 0V8a3 3 0 0 1 6 0v3',
  zoom: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M20 20l-4.8-4.8M8 10.5h5M10.5 8v5',
  paste: 'M9 4h6v3H9zM9 5.5H6V20h12V5.5h-3',
  keyboard: 'M3 6h18v12H3zm4 4h.01M12 10h.01M17 10h.01M8 14h8',
};

/** Strings among the children stay text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function icon(name: keyof typeof ICONS): SVGElement {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', ICONS[name]);
  return svg;
}

export function iconButton(name: keyof typeof ICONS, label: string, onclick: () => void): HTMLButtonElement {
  const properties = { className: `icon ${name}`, title: label, ariaLabel: label, onclick };
  return make('button', { type: 'button', ...properties }, icon(name));
}
