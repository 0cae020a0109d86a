// The script that works a list which a page draws itself.

export interface Opening {
  /** The ref of the box to click, unless the list is open already. */
  opener?: string;
}

export interface OptionSearch {
  /** The option to click. Many lists have it `marked` as selected when it is only highlighted; `selected` is beyond doubt. */
  option?: {
    ref: string;
    label: string;
    marked: boolean;
    selected: boolean;
    disabled: boolean;
    namesakes: number;
  };
  /** The labels in view, if none fits. */
  seen: string[];
  /** The text in the field that narrows the list, if one has the focus. */
  filter?: string;
}

export interface ListScript {
  /** The ref of the combobox that the page draws in place of a native list, which it hides. */
  twinOf(ref: string): string | undefined;
  /** Notes what the page shows, so that what opens next can be told from it. `again`: it may still be open. */
  beginChoice(ref: string, again: boolean): Opening;
  findOption(ref: string, value: string, typed: boolean): OptionSearch;
  /** Scrolls the open list to its top, or on by most of a screen. `drawn`: options then filled its view. */
  scrollOptions(ref: string, toTop: boolean): Promise<{ moved: boolean; drawn: boolean }>;
  /** What the control shows as chosen. Undefined if it has gone. */
  chosenIn(
    ref: string,
    optionRef: string | null,
  ): { shown: string[]; text: string; selected: boolean; ticked: boolean; open: boolean } | undefined;
  /** What to click to take back one choice that is not among these, in a list of several choices. */
  surplus(ref: string, wanted: string[]): { ref: string; label: string } | undefined;
  /** What to click to close it, if it says that it is open. */
  closerOf(ref: string): string | undefined;
  /** Closes the list without a key, since Escape may close the dialog round it too. */
  leave(): void;
}
