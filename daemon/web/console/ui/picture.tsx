import { type Inputs, useEffect, useRef } from 'preact/hooks';
import { blobOf } from '../save.ts';

interface Props {
  label: string;
  /** A picture needs the key, so it can't be an address. */
  load(signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  inputs: Inputs;
}

export function Picture({ label, load, inputs }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const end = new AbortController();
    const draw = async () => {
      const image = await createImageBitmap(await blobOf(await load(end.signal)));
      if (end.signal.aborted || !canvas.current) return;
      Object.assign(canvas.current, { width: image.width, height: image.height })
        .getContext('2d')
        ?.drawImage(image, 0, 0);
    };
    draw().catch(() => end.signal.aborted || canvas.current?.getContext('2d')?.reset());
    return () => end.abort();
  }, inputs);
  return <canvas ref={canvas} class="picture" role="img" aria-label={label} />;
}
