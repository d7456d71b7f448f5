// Pieces that several views share.
import { Index, change, get, isOver, markPicture, pageLink, useAction, useLoad } from "./api.js";
import { html, useContext, useEffect, useState } from "./preact.js";

export const KINDS = ["logo", "signature", "stamp"];
export const counted = (n, thing) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;
export const fileName = (path) => path.split(/[\\/]/).at(-1);

export const Problem = ({ error }) =>
  error && html`<p class="problem" role="alert">${error.message ?? error}</p>`;

export const Loading = ({ children = "Loading…" }) =>
  html`<p class="loading" role="status">${children}</p>`;

export const Empty = ({ title, children }) =>
  html`<div class="empty"><h2>${title}</h2><p>${children}</p></div>`;

export const Heading = ({ title, children }) =>
  html`<header class="heading"><h1>${title}</h1><p>${children}</p></header>`;

/** The error, else the data drawn by `children`, else a spinner. */
export function Loaded({ from, saying, children }) {
  if (from.error) return html`<${Problem} error=${from.error} />`;
  return from.data ? children(from.data) : html`<${Loading}>${saying}<//>`;
}

export const More = ({ list }) =>
  list.data?.full &&
  html`<p class="centred"><button onClick=${list.more} disabled=${list.loading}>Show more</button></p>`;

export const NoPages = () =>
  html`<${Empty} title="No pages yet"><a href="/library">Add some documents</a> first.<//>`;

export const NoNames = () => html`
  <${Empty} title="No names yet">
    <a href="/names">Teach a name</a> from a crop, or name a group in <a href="/discover">Discover</a>.
  <//>`;

/** A picture that says so when it cannot be had, as when the scan is offline. */
export function Picture({ src, alt = "", lazy = true }) {
  const [failed, setFailed] = useState();
  if (failed === src) return html`<span class="missing">No preview</span>`;
  return html`<img src=${src} alt=${alt} loading=${lazy ? "lazy" : "eager"} onError=${() => setFailed(src)} />`;
}

export const MarkLink = ({ mark }) => html`
  <a class="crop" href=${pageLink(mark)} title=${`${mark.path}, page ${mark.page}`}>
    <${Picture} src=${markPicture(mark.id)} alt=${`${mark.kind} in ${fileName(mark.path)}`} />
  </a>`;

export const Kind = ({ kind }) => html`<span class="kind ${kind}">${kind}</span>`;

/** A button that opens the file chooser. */
export const Choose = ({ onFiles, primary, children, ...input }) => html`
  <label class="button ${primary ? "primary" : ""}">
    ${children}
    <input class="hidden" type="file" ...${input} onChange=${({ target }) => {
      if (target.files.length) onFiles([...target.files]);
      target.value = "";
    }} />
  </label>`;

/** Takes files that are dropped or pasted anywhere in the window. True while some hover. */
export function useDrops(onFiles) {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const take = (event, transfer) => {
      setHovering(false);
      if (!transfer?.files.length) return;
      event.preventDefault();
      onFiles([...transfer.files]);
    };
    const listeners = Object.entries({
      dragover: (event) => (event.preventDefault(), setHovering(true)),
      dragleave: (event) => event.relatedTarget || setHovering(false),
      drop: (event) => take(event, event.dataTransfer),
      paste: (event) => take(event, event.clipboardData),
    });
    for (const listener of listeners) addEventListener(...listener);
    return () => listeners.forEach((listener) => removeEventListener(...listener));
  }, [onFiles]);
  return hovering;
}

export const DropZone = ({ onFiles, children }) =>
  html`<div class="dropzone ${useDrops(onFiles) ? "hovering" : ""}">${children}</div>`;

/** One line of text and a button. The text stays if `onSubmit` fails. */
export function LineForm({ label, button, onSubmit, value = "", list, primary, placeholder }) {
  const action = useAction();
  const submit = action.run((form) => onSubmit(form.elements.line.value.trim()));
  return html`
    <form class="line" onSubmit=${(event) => (event.preventDefault(), submit(event.target))}>
      <input name="line" required aria-label=${label} placeholder=${placeholder ?? label}
        defaultValue=${value} list=${list} autocomplete="off" />
      <button class=${primary ? "primary" : ""} disabled=${action.busy}>${button}</button>
      <${Problem} error=${action.error} />
    </form>`;
}

export const Select = ({ label, value, onChange, options }) => html`
  <label class="field">
    <span>${label}</span>
    <select value=${value ?? ""} onChange=${(event) => onChange(event.target.value)}>
      ${options.map(([key, text]) => html`<option value=${key}>${text}</option>`)}
    </select>
  </label>`;

export const useFolders = () =>
  useLoad(() => get("/folders"), [useContext(Index).files]).data ?? [];

export const Suggestions = ({ id, values }) =>
  html`<datalist id=${id}>${values.map((value) => html`<option value=${value} />`)}</datalist>`;

export function FolderFilter({ value, onChange }) {
  return html`
    <label class="field wide">
      <span>Folder</span>
      <input type="search" list="folders" placeholder="Everywhere" key=${value} defaultValue=${value ?? ""}
        onChange=${(event) => onChange(event.target.value.trim())} />
      <${Suggestions} id="folders" values=${useFolders()} />
    </label>`;
}

/** Asks where the documents are, and calls `onChosen` with `files` or `folder`. */
export function Source({ onChosen, verb, folders = true }) {
  const { local } = useContext(Index);
  const known = useFolders();
  const action = useAction();
  const upload = action.run((files) => onChosen({ files }));
  const label = local ? "A folder on this computer" : "An indexed folder";
  return html`
    <${DropZone} onFiles=${upload}>
      <h2>Drop PDFs, scans or photos here</h2>
      <p><${Choose} primary multiple onFiles=${upload}>Choose files<//></p>
      ${
        folders &&
        html`
        <p class="or">or</p>
        <${LineForm} label=${label} button=${verb} list="sources" onSubmit=${(folder) => onChosen({ folder })} />
        <${Suggestions} id="sources" values=${known} />`
      }
      ${action.busy && html`<${Loading}>Uploading…<//>`}
      <${Problem} error=${action.error} />
    <//>`;
}

/** A job's progress, and then its result as `children` draws it. */
export function JobState({ job, doing, children }) {
  return html`<${Loaded} from=${job}>${({ id, state, progress, error, result }) => {
    if (state === "done") return children(result);
    if (isOver({ state })) return html`<${Problem} error=${error ?? "Stopped."} />`;
    return html`
      <div class="card progress" role="status">
        <strong>${state === "waiting" ? "Waiting for an earlier job" : doing}…</strong>
        ${
          progress?.files
            ? html`<progress max=${progress.files} value=${progress.files_done} />
              <span>${progress.files_done.toLocaleString("en")} of ${counted(progress.files, "file")}</span>`
            : html`<progress />`
        }
        <button onClick=${() => change("DELETE", `/jobs/${id}`)}>Stop</button>
      </div>`;
  }}<//>`;
}

export const Failures = ({ failures, total = failures.length }) =>
  total > 0 &&
  html`
    <details class="failures" open=${total <= 5}>
      <summary>${counted(total, "file")} could not be read</summary>
      <ul>${failures.map(({ path, cause }) => html`<li><b title=${path}>${fileName(path)}</b>: ${cause}.</li>`)}</ul>
    </details>`;

export const Tabs = () => html`
  <nav class="tabs" aria-label="Names">
    ${[
      ["/names", "Examples"],
      ["/review", "Review"],
      ["/verify", "Verify"],
    ].map(
      ([path, text]) =>
        html`<a href=${path} aria-current=${location.pathname === path ? "page" : null}>${text}</a>`,
    )}
  </nav>`;

/** Draws a long list a part at a time. */
export function useShown(items, step = 100) {
  const [count, setCount] = useState(step);
  const list = { data: { full: count < items.length }, more: () => setCount(count + step) };
  return [items.slice(0, count), html`<${More} list=${list} />`];
}
