import { ArrowUp, CircleStop } from 'lucide';
import { useRef, useState } from 'preact/hooks';
import { act, Button } from '../ui/button.tsx';
import { toast } from '../ui/toast.ts';

interface Props {
  /** What sending does now. */
  mode: keyof typeof MODES;
  onSend(text: string): Promise<unknown>;
  onCancel(): Promise<unknown>;
}

const MODES = {
  run: { prompt: 'Give the agent a goal', send: 'Run' },
  steer: { prompt: 'Add a note while it works', send: 'Steer' },
  answer: { prompt: 'Answer its question', send: 'Answer' },
};

export function Composer({ mode, onSend, onCancel }: Props) {
  const [text, setText] = useState('');
  const sending = useRef(false);
  /** What sending would have done when the typing began. */
  const meant = useRef(mode);
  if (!text) meant.current = mode;
  const send = async () => {
    if (sending.current || !text.trim()) return;
    if (meant.current === 'steer' && mode !== 'steer') {
      meant.current = mode;
      return toast(
        `The agent has ${mode === 'answer' ? 'asked a question' : 'finished'} meanwhile. Send again if this still fits.`,
      );
    }
    sending.current = true;
    await onSend(text).finally(() => {
      sending.current = false;
    });
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void act(send());
  };
  return (
    <div class="composer">
      <textarea
        aria-label="Message to the agent"
        placeholder={MODES[mode].prompt}
        rows={2}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKey}
      />
      <div class="row">
        {mode !== 'run' && <Button label="Cancel turn" icon={CircleStop} tone="quiet" onPress={onCancel} />}
        <Button
          label={MODES[mode].send}
          icon={ArrowUp}
          tone="primary"
          disabled={!text.trim()}
          onPress={send}
        />
      </div>
    </div>
  );
}
