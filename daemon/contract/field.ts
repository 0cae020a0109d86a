/** One value of a request, an answer or a record. */
export interface Field {
  /** `?q` in the query, `/2` in the path, and `lines.0.price` in a body. A body with no fields is `body`. */
  name: string;
  value: string;
  /** In JSON, what it was if it was no text. */
  type?: 'number' | 'boolean' | 'null' | 'empty';
}
