/** How many items two lists begin with alike, and how many of the rest they end with. */
export function commonEnds<Item>(a: Item[], b: Item[], isSame: (a?: Item, b?: Item) => boolean = Object.is) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && isSame(a[head], b[head])) head++;
  while (head + tail < most && isSame(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  return { head, tail };
}
