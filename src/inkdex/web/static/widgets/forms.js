// Fields and short forms.
import { useAction, useFolders } from "../hooks.js";
import { html, useLayoutEffect, useRef } from "../preact.js";
import { KINDS, Problem } from "./basics.js";

/** One line of text and a button. The text stays if `onSubmit` fails. */
export function LineForm({ label, button, onSubmit, primary, placeholder, optional, ...input }) {
  const action = useAction();
  const submit = action.run(({ elements }) => {
    const text = elements.line.value.trim();
    if (!text && !optional) throw new Error("Type something first.");
    return onSubmit(text);
  });
  return html`
    <form class="line" onSubmit=${(event) => (event.preventDefault(), submit(event.target))}>
      <input name="line" aria-label=${label} placeholder=${placeholder ?? label} autocomplete="off" ...${input} />
      <button class=${primary ? "primary" : ""} aria-disabled=${action.busy}>${button}</button>
      <${Problem} error=${action.error} />
    </form>`;
}

/** Offers the names of the view's `NameOptions`. */
export const NameForm = (form) => html`<${LineForm} list="names" maxlength="200" ...${form} />`;

export const Options = ({ id, values }) =>
  html`<datalist id=${id}>${values.map((value) => html`<option value=${value} />`)}</datalist>`;

export const NameOptions = ({ names }) =>
  html`<${Options} id="names" values=${names.data?.map(({ name }) => name) ?? []} />`;

export const Select = ({ label, value, onChange, options }) => html`
  <label class="field">
    <span>${label}</span>
    <select value=${value ?? ""} onChange=${(event) => onChange(event.target.value)}>
      ${options.map(([key, text]) => html`<option value=${key}>${text}</option>`)}
    </select>
  </label>`;

export const KindSelect = ({ label = "Kind", any = "Any", ...select }) =>
  html`<${Select} label=${label} options=${[["", any], ...KINDS.map((kind) => [kind, kind])]} ...${select} />`;

/** Text that counts on Enter, or when the field is left. Redrawing keeps what is half typed. */
export function Filter({ label, value, onChange, ...attributes }) {
  const input = useRef();
  useLayoutEffect(() => void (input.current.value = value ?? ""), [value]);
  return html`
    <label class="field wide">
      <span>${label}</span>
      <input ref=${input} type="search" ...${attributes} onChange=${({ target }) => onChange(target.value.trim())}
        onInput=${({ target }) => target.value || onChange("")} />
    </label>`;
}

export const FolderFilter = (filter) => html`
  <${Filter} label="Folder" list="folders" placeholder="Everywhere" ...${filter} />
  <${Options} id="folders" values=${useFolders()} />`;
