import { Copyable } from './ui/fields.tsx';

export function SignedOut({ problem }: { problem?: string }) {
  return (
    <main class="notice">
      <div>
        <img src="assets/mark.svg" width="52" height="52" alt="" />
        <h1>Sign in to Conifer</h1>
        {problem && (
          <p class="callout amber" role="alert">
            {problem}
          </p>
        )}
        <p class="soft">Run this on the machine where Conifer runs, and open the link that it prints.</p>
        <Copyable text="conifer console" />
      </div>
    </main>
  );
}
