import { type ExampleValues, gist } from './example-values.ts';
import type { ValueFilters } from './value-filters.ts';

export const isWeb = (url: string): boolean => /^https?:\/\//.test(url);
export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, '');

/** Writes the example's URLs so that they hold for other values. */
export class UrlTemplates {
  /** Segments that came of a parameter's value, though they are not that value. */
  private readonly varying = new Set<string>();

  constructor(
    private readonly example: ExampleValues,
    private readonly filters: ValueFilters,
  ) {}

  /** A URL to open. */
  address(url: string): string {
    if (/\[hidden\]|\{\{secret:/.test(url))
      this.example.warnings.add('A URL held a secret, which was taken out. Check it.');
    return this.example.findInUrl(url, this.filters.distinctive);
  }

  /**
   * What any run's URL will have in common with this one: ids and the like become `*`. If a parameter
   * `picked` the link that led here `from` another page, so do the segments that are new.
   */
  pattern(url: string, from = '', picked = false): string {
    const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(withoutQuery(url)) ?? [];
    const before = withoutQuery(from).split('/');
    const segments = this.example.findInUrl(path, this.filters.distinctive).split('/');
    const general = segments.map((segment) => {
      if (segment === '' || /^\{\{[\w |]+\}\}$/.test(segment)) return segment;
      if (picked && !before.includes(segment)) this.varying.add(segment);
      const word = /^[A-Za-z_.-]{1,24}$/.test(segment) && gist(segment) !== '';
      return word && !this.varying.has(segment) && !this.example.echoes(segment) ? segment : '*';
    });
    return (from.startsWith(`${origin}/`) || !from ? '' : origin) + general.join('/');
  }
}
