import { ChevronDown } from "lucide-react";
import { useId } from "react";
import type { ChoiceProps } from "./Menu";

/** The browser's own, which suits a phone best. */
export function Select<T extends string>(props: ChoiceProps<T> & { hint?: string }) {
  const { title, hint, options, label, value, onChange } = props;
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{title}</label>
      <div className="select">
        <select
          id={id}
          aria-describedby={hint && `${id}-hint`}
          value={value}
          onChange={({ target }) => onChange(target.value as T)}
        >
          {options.map((option) => (
            <option key={option} value={option}>
              {label(option)}
            </option>
          ))}
        </select>
        <ChevronDown />
      </div>
      {hint && (
        <span id={`${id}-hint`} slot="description">
          {hint}
        </span>
      )}
    </div>
  );
}
