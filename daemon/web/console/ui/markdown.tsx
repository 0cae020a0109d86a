import MarkdownIt from 'markdown-it';

// A model's words may come from a page, so they get no HTML, and load nothing.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable('image');
markdown.validateLink = (url) => /^https?:/i.test(url);
markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  const link = tokens[index];
  link?.attrSet('title', link.attrGet('href') ?? '');
  link?.attrSet('target', '_blank');
  link?.attrSet('rel', 'noopener noreferrer');
  return renderer.renderToken(tokens, index, options);
};
// A table's alignment is an inline style, which the page's policy forbids.
for (const cell of ['th', 'td']) markdown.renderer.rules[`${cell}_open`] = () => `<${cell}>`;

export function Markdown({ text }: { text: string }) {
  // With `html: false`, all of the text is escaped.
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: markdown.render(text) }} />;
}

/** The words alone, for a line in a list. */
export function withoutMarkup(text: string): string {
  const { body } = new DOMParser().parseFromString(markdown.render(text), 'text/html');
  return body.textContent.replace(/\s+/g, ' ').trim();
}
