import { type ExampleValues, gist, resembles } from './example-values.ts';
import type { ValueFilters } from './value-filters.ts';

export const isWeb = (url: string): boolean => /^https?:\/\//.test(url);
export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, '');

/** Writes the example's URLs so that they hold for other values. */
export class UrlTemplates {
  /** Segments that came of a parameter's value, though they are not that value. */
  private readonly varying = new Set<string>();

  /** Where a value stood in an address by chance. It does so in every later one too. */
  private readonly fixed = new Set<string>();

  constructor(
    private readonly example: ExampleValues,
    private readonly filters: ValueFilters,
  ) {}

  /** A URL to open. */
  address(url: string): string {
    if (/\[hidden\]|\{\{secret:/.test(url))
      this.example.warnings.add('A URL held a secret, which was taken out. Check it.');
    return this.example.findInUrl(url, (value, before) => {
      const isMeant = this.isMeant(value, before);
      if (!isMeant && this.filters.distinctive(value) && url.split(/[/?&=#]/).includes(value))
        this.example.warnings.add(
          `"${value}" is also in an address, where every run keeps it. If it should change there too, give it a second name.`,
        );
      return isMeant;
    });
  }

  /** Whether a value is in an address by more than chance, as the assignee ada is not in /ada/garden. */
  private isMeant(value: string, before: string): boolean {
    const { example, filters } = this;
    const names = example.namesOf(value);
    if (!filters.distinctive(value)) return false;
    if (names.length > 1 || names.some((name) => resembles(name, before))) return true;
    const spot = `${before}/${value}`;
    if (this.fixed.has(spot)) return false;
    const isChance = example.isUsed(value)
      ? /^\d+$/.test(value) && !filters.neverTyped(value) && !before.endsWith('=')
      : filters.hasItsField(value);
    if (isChance) this.fixed.add(spot);
    return !isChance;
  }

  /**
   * What any run's URL will have in common with this one: ids and the like become `*`. If a parameter
   * `picked` the link that led here `from` another page, so do the segments that are new.
   */
  pattern(url: string, from = '', picked = false): string {
    const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(withoutQuery(url)) ?? [];
    const before = withoutQuery(from).split('/');
    // A number that the site gave out may equal a quantity.
    const isId = (value: string, word: string) =>
      !/^\d+$/.test(value) ||
      this.example.namesOf(value).some((name) => resembles(name, word) || /(^|_)(id|no|number)$/i.test(name));
    const segments = this.example
      .findInUrl(path, (value, word) => isId(value, word) && this.isMeant(value, word))
      .split('/');
    const general = segments.map((segment) => {
      if (segment === '' || /^\{\{[\w |]+\}\}$/.test(segment)) return segment;
      if (picked && !before.includes(segment)) this.varying.add(segment);
      const word = /^[A-Za-z_.-]{1,24}$/.test(segment) && gist(segment) !== '';
      return word && !this.varying.has(segment) && !this.example.echoes(segment) ? segment : '*';
    });
    return (from.startsWith(`${origin}/`) || !from ? '' : origin) + general.join('/');
  }
}
