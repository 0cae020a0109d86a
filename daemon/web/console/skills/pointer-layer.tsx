import { useEffect, useState } from 'preact/hooks';
import type { Pointed } from '../../../contract/teaching.ts';

export interface Point {
  x: number;
  y: number;
}

interface Props {
  boxes: Pointed['boxes'];
  onHover(point: Point): void;
  onPick(point: Point): void;
}

/** Where the live view draws the window, and the window's own size. */
function placeOfPicture() {
  const canvas = document
    .querySelector('conifer-desktop')
    ?.shadowRoot?.querySelector<HTMLCanvasElement>('.screen canvas');
  if (!canvas?.width) return undefined;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return {
    style: { left, top, width, height },
    scale: canvas.width / width,
    size: `${canvas.width} ${canvas.height}`,
  };
}

/** Lies over the live view and takes the pointer, so that the page gets none of it. The highlights are drawn here. */
export function PointerLayer({ boxes, onHover, onPick }: Props) {
  const [place, setPlace] = useState(placeOfPicture);
  useEffect(() => {
    let frame = requestAnimationFrame(function follow() {
      const now = placeOfPicture();
      setPlace((before) => (JSON.stringify(before) === JSON.stringify(now) ? before : now));
      frame = requestAnimationFrame(follow);
    });
    return () => cancelAnimationFrame(frame);
  }, []);
  if (!place) return null;
  const { style, scale, size } = place;
  const pointOf = ({ clientX, clientY }: MouseEvent) => ({
    x: Math.max(0, (clientX - style.left) * scale),
    y: Math.max(0, (clientY - style.top) * scale),
  });
  return (
    <svg
      class="pointer-layer"
      style={style}
      viewBox={`0 0 ${size}`}
      aria-label="Point at something in the window"
      onPointerMove={(event) => onHover(pointOf(event))}
      onPointerUp={(event) => onPick(pointOf(event))}
    >
      {boxes.map(({ kind, ...box }, index) => (
        <rect key={index} class={kind} rx={3} {...box} />
      ))}
    </svg>
  );
}
