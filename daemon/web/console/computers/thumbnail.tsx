import pLimit from 'p-limit';
import { useEffect, useRef } from 'preact/hooks';
import { RouteClient } from '../../../sdk/route-client.ts';
import { conifer } from '../account.ts';
import { useOnScreen, usePageVisible } from '../hooks/visible.ts';
import { blobOf } from '../save.ts';

const PAUSE_MS = 2000;

// One picture at a time, however many cards show: that bounds the host's work, and leaves the
// browser's few connections to the rest of the console.
const inTurn = pLimit(1);

export function Thumbnail({ computer, session }: { computer: string; session: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const onScreen = useOnScreen(canvas);
  const seen = usePageVisible() && onScreen;

  useEffect(() => {
    if (!seen) return;
    const end = new AbortController();
    let timer: number | undefined;
    const draw = async () => {
      const routes = new RouteClient<'session'>(conifer.computer(computer).api, { session });
      const { body } = await routes.request('overview.thumbnail', { signal: end.signal });
      const picture = await createImageBitmap(await blobOf(body), {
        resizeWidth: 640,
        resizeQuality: 'high',
      });
      if (!canvas.current) return;
      Object.assign(canvas.current, { width: picture.width, height: picture.height });
      canvas.current.getContext('2d')?.drawImage(picture, 0, 0);
      picture.close();
    };
    const takeTurn = () => {
      void inTurn(draw)
        // A page that is busy or crashed keeps its last picture.
        .catch(() => {})
        .then(() => {
          if (!end.signal.aborted) timer = setTimeout(takeTurn, PAUSE_MS);
        });
    };
    takeTurn();
    return () => {
      end.abort();
      clearTimeout(timer);
    };
  }, [computer, session, seen]);

  return <canvas ref={canvas} />;
}
