import { GraduationCap, Hand, Undo2 } from 'lucide';
import type { SessionSummary } from '../../../contract/console.ts';
import { ConiferError, type SessionHandle } from '../../../sdk/browser.ts';
import { useResource } from '../hooks/resource.ts';
import { TeachSkill } from '../skills/author-dialogs.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, openDialog } from '../ui/dialog.tsx';

export async function takeControl({ control }: SessionHandle): Promise<void> {
  try {
    await control.take();
  } catch (error) {
    const other = error instanceof ConiferError && error.extensions.held_session;
    if (!other) throw error;
    openDialog(
      <Dialog
        title={`A person has control of ${other}`}
        intro="A Computer has one keyboard and pointer. Taking them here hands that session back to its automation."
        action="Take control here"
        onSubmit={() => control.take({ force: true })}
      />,
    );
  }
}

export function ControlButton({ held, handle }: { held: boolean; handle: SessionHandle }) {
  return held ? (
    <Button label="Release control" icon={Undo2} tone="person" onPress={() => handle.control.release()} />
  ) : (
    <Button label="Take control" icon={Hand} tone="primary" onPress={() => takeControl(handle)} />
  );
}

/** Shows once a person has done something here and let go. */
export function TeachButton({
  computer,
  session,
  handle,
}: {
  computer: string;
  session: SessionSummary;
  handle: SessionHandle;
}) {
  const { value: page } = useResource(() => handle.handoffs.list({ limit: 20 }), [session.held]);
  const latest = page?.handoffs.find(({ action_count }) => action_count > 0);
  if (session.held || !latest) return null;
  const teach = async () => {
    const handoff = await handle.handoffs.get(latest.handoff_id);
    openDialog(<TeachSkill computer={computer} session={handle} handoff={handoff} />);
  };
  return <Button label="Teach a skill" icon={GraduationCap} onPress={teach} />;
}
