// Text, states, pictures and lists.
import { markPicture, nameLink, pageLink } from "../api.js";
import { useAction, useIndex } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { useKept } from "../router.js";

export const KINDS = ["logo", "signature", "stamp"];
export const counted = (n, thing) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;
export const fileName = (path) => path.split(/[\\/]/).at(-1);

export const Problem = ({ error, children }) =>
  error && html`<p class="problem" role="alert">${error.message ?? error} ${children}</p>`;

export const Notice = ({ children }) => html`<p class="notice" role="status">${children}</p>`;

export const Loading = ({ children = "Loading…" }) =>
  html`<p class="loading" role="status">${children}</p>`;

export const Empty = ({ title, children }) =>
  html`<div class="empty"><h2>${title}</h2><p>${children}</p></div>`;

export const Heading = ({ title, children }) =>
  html`<header class="heading"><h1>${title}</h1><p>${children}</p></header>`;

/** The error, else the data drawn by `children`, else a spinner. */
export function Loaded({ from, saying, children }) {
  if (from.error) {
    return html`<${Problem} error=${from.error}><button onClick=${from.reload}>Try again</button><//>`;
  }
  return from.data ? children(from.data) : html`<${Loading}>${saying}<//>`;
}

/** A button whose work may be slow or fail. It is never `disabled`, which would drop the focus. */
export function Action({ onClick, children, ...attributes }) {
  const action = useAction();
  return html`
    <button type="button" ...${attributes} aria-disabled=${action.busy} onClick=${action.run(onClick)}>${children}</button>
    <${Problem} error=${action.error} />`;
}

/** Follows a list, and moves the focus to the first item that it adds. */
export function More({ more }) {
  const next = useRef();
  useEffect(() => {
    const item = next.current?.();
    if (item) next.current = null;
    item?.querySelector("a, button, input")?.focus({ preventScroll: true });
  });
  const press = ({ target }) => {
    const { children } = target.parentElement.previousElementSibling;
    const length = children.length;
    next.current = () => children[length];
    more();
  };
  return more && html`<p class="centred"><button onClick=${press}>Show more</button></p>`;
}

/** A list that is drawn a part at a time. `children` draws an item. */
export function Items({ items, label, step = 100, class: style = "grid", children }) {
  const [count, setCount] = useKept(`length ${label}`, step);
  return html`
    <ul class=${style} aria-label=${label}>${items.slice(0, count).map(children)}</ul>
    <${More} more=${count < items.length && (() => setCount(count + step))} />`;
}

export function NoPages() {
  const reading = useIndex().jobs.some((job) => job.task === "index" && job.state === "running");
  return reading
    ? html`<${Loading}>The first pages are being read…<//>`
    : html`<${Empty} title="No pages yet"><a href="/library">Add some documents</a> first.<//>`;
}

export const NoNames = () => html`
  <${Empty} title="No names yet">
    <a href="/names">Teach a name</a> from a document or a crop, or name a group in <a href="/discover">Discover</a>.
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

export const NameLink = ({ name }) =>
  html`<a class="named clip" href=${nameLink(name)}>${name}</a>`;

export const Kind = ({ kind }) => html`<span class="kind ${kind}">${kind}</span>`;

export function Certificate({ signer, time, intact, covers_file }) {
  const bytes = covers_file ? "intact" : "intact, but the file was added to later";
  return html`
    <p class="why">
      Certificate of ${signer ?? "no name"}${time && `, ${new Date(time).toLocaleString()}`}:${" "}
      ${intact ? bytes : html`<b class="bad">broken</b>`}. Its issuer was not checked.
    </p>`;
}

/** A fact about two documents, and no charge. */
export const SamePicture = ({ mark }) =>
  mark &&
  html`<p class="why">The very same picture is in <a href=${pageLink(mark)}>${fileName(mark.path)}</a>.</p>`;

export const NamesTabs = () => html`
  <nav class="tabs" aria-label="Names">
    ${Object.entries({ "/names": "Names", "/review": "Review", "/verify": "Verify" }).map(
      ([path, text]) =>
        html`<a href=${path} aria-current=${location.pathname === path ? "page" : null}>${text}</a>`,
    )}
  </nav>`;
