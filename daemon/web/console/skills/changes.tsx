import { parsePatch } from 'diff';
import { GitCompareArrows } from 'lucide';
import { useState } from 'preact/hooks';
import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { useResource } from '../hooks/resource.ts';
import { Empty, Loaded } from '../ui/states.tsx';

interface Props {
  computer: string;
  shown: SkillVersion;
  versions: SkillVersion[];
}

export function Changes({ computer, shown: { name, version }, versions }: Props) {
  const others = versions.filter((other) => other.version !== version);
  const usual =
    others.find(({ status }) => status === 'active') ?? others.find((other) => other.version < version);
  const [from, setFrom] = useState((usual ?? others.at(-1))?.version);
  const diff = useResource(() => conifer.computer(computer).skills.diff(name, { from, to: version }), [from]);
  if (!others.length) {
    return (
      <Empty
        icon={GitCompareArrows}
        tone="grey"
        title="This is its only version"
        text="There is nothing to compare yet."
      />
    );
  }
  return (
    <div class="contents">
      <label class="row soft">
        Compared with
        <select value={from} onChange={(event) => setFrom(Number(event.currentTarget.value))}>
          {others.map((other) => (
            <option key={other.version} value={other.version}>
              Version {other.version}
            </option>
          ))}
        </select>
      </label>
      <Loaded from={diff}>
        {({ diff }) => (diff ? <Patch text={diff} /> : <p>The two are the same.</p>)}
      </Loaded>
    </div>
  );
}

function Patch({ text }: { text: string }) {
  return parsePatch(text).map(({ oldFileName, newFileName, hunks }) => (
    <section key={`${oldFileName} ${newFileName}`} class="patch">
      <h3>{newFileName === '/dev/null' ? oldFileName : newFileName}</h3>
      {hunks.map(({ oldStart, lines }) => (
        <pre key={oldStart}>
          {lines.map((line, index) => {
            const Tag = ({ '+': 'ins', '-': 'del' } as const)[line.charAt(0)] ?? 'span';
            return <Tag key={index}>{line}</Tag>;
          })}
        </pre>
      ))}
    </section>
  ));
}
