import { Check, Copy, type IconNode } from 'lucide';
import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  defaultValue?: string;
  pattern?: string;
  maxLength?: number;
  required?: boolean;
  autofocus?: boolean;
  secret?: boolean;
  type?: 'date' | 'time' | 'file';
  /** Values to offer. Others may be typed. */
  options?: string[];
}

export function Field({ label, hint, secret, type: kind, options, ...input }: FieldProps) {
  const id = `field-${input.name}`;
  const type = secret
    ? ({ type: 'password', autocomplete: 'new-password' } as const)
    : ({ type: (kind ?? 'text') as 'text', list: options && `${id}-options` } as const);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint && `${id}-hint`}
        title={hint}
        spellcheck={false}
        {...type}
        {...input}
      />
      {options && (
        <datalist id={`${id}-options`}>
          {options.map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextArea({
  label,
  hint,
  ...input
}: Omit<FieldProps, 'secret' | 'pattern' | 'type' | 'options'> & { rows?: number }) {
  const id = `field-${input.name}`;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea id={id} rows={6} aria-describedby={hint && `${id}-hint`} spellcheck={false} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Checkbox({ label, name, checked }: { label: string; name: string; checked?: boolean }) {
  return (
    <label class="row checkbox">
      <input type="checkbox" name={name} defaultChecked={checked} /> {label}
    </label>
  );
}

export function NameField() {
  return (
    <Field
      label="Name"
      name="name"
      pattern="[A-Za-z0-9_\-]{1,64}"
      hint="Letters, digits, - and _. Leave it empty to have one picked."
      autofocus
    />
  );
}

export function Select({
  label,
  name,
  children,
}: {
  label: string;
  name: string;
  children: ComponentChildren;
}) {
  return (
    <div class="field">
      <label for={`field-${name}`}>{label}</label>
      <select id={`field-${name}`} name={name}>
        {children}
      </select>
    </div>
  );
}

interface ChoicesProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; icon: IconNode; title: string; text: string }[];
  onChange(value: Value): void;
}

export function Choices<Value>({ label, value, options, onChange }: ChoicesProps<Value>) {
  return (
    <fieldset class="choices" aria-label={label}>
      {options.map((option) => (
        <label key={option.title}>
          <Icon of={option.icon} size={18} />
          <span>
            <b>{option.title}</b>
            <small>{option.text}</small>
          </span>
          <input
            type="radio"
            name={label}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
        </label>
      ))}
    </fieldset>
  );
}

/** A command or a link to take elsewhere. */
export function Copyable({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = () => {
    // A page on plain HTTP has no clipboard; the selection is then ready for Ctrl-C.
    if (code.current) getSelection()?.selectAllChildren(code.current);
    void navigator.clipboard?.writeText(text).then(() => setCopied(true));
  };
  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <Button label={copied ? 'Copied' : 'Copy'} icon={copied ? Check : Copy} square onPress={copy} />
    </div>
  );
}
