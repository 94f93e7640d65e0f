import { ChevronDown } from "lucide-react";
import { Button } from "./Button";
import { Dropdown, MenuChoice, type ChoiceProps } from "./Menu";

/** A filter. It shows its title while its value is "any". */
export function Chip<T extends string>(choice: ChoiceProps<T>) {
  const { title, label, value } = choice;
  const isSet = value !== "any";
  const button = (
    <Button
      variant="chip"
      data-set={isSet || undefined}
      aria-label={isSet ? `${title}: ${label(value)}` : title}
    >
      {isSet ? label(value) : title}
      <ChevronDown />
    </Button>
  );
  return (
    <Dropdown button={button}>
      <MenuChoice {...choice} />
    </Dropdown>
  );
}
