// The tiles of hits, and the exports of a search.
import { asForm, download, markPicture, pageImage, pageLink } from "../api.js";
import { html } from "../preact.js";
import { Action, Items, Kind, Picture, SamePicture, fileName } from "./basics.js";

const EAGER = 60; // pictures that are loaded before they are scrolled to

/** `fields` gives the request of the search that is on the screen, at the time of the click. */
export function Exports({ fields }) {
  const save = (format, name) => () => download("/search", asForm({ ...fields(), format }), name);
  return html`
    <${Action} onClick=${save("csv", "hits.csv")}>Export CSV<//>
    <${Action} onClick=${save("zip", "documents.zip")}>Download ZIP<//>`;
}

export const Verdict = ({ hit, verdict, title, pressed, onClick }) => html`
  <${Action} class="verdict ${verdict}" title=${title} aria-label="${title}: ${fileName(hit.path)}"
    aria-pressed=${pressed} onClick=${onClick}>${verdict === "right" ? "✓" : "✕"}<//>`;

/** `controls` draws the buttons of a hit that has a mark. */
export const Hits = ({ hits, label, controls }) => html`
  <${Items} items=${hits} label=${label} step=${120}>${(hit) => html`
    <li key="${hit.file}/${hit.page}/${hit.mark}" class="card tile ${hit.match ? "" : "faint"}">
      <a href=${pageLink(hit)} title=${hit.path}>
        <span class="crop">
          <${Picture} lazy=${hit.rank > EAGER}
            src=${hit.mark ? markPicture(hit.mark) : pageImage(hit, { box: hit.box.join(), side: 300 })} />
        </span>
        <b class="clip">${fileName(hit.path)}</b>
      </a>
      <div class="foot wrap">
        <span><${Kind} kind=${hit.kind} /> p. ${hit.page}${hit.rank && html`<span class="score"> · ${hit.score.toFixed(2)}</span>`}</span>
        ${hit.mark && html`<span class="verdicts">${controls(hit)}</span>`}
      </div>
      <${SamePicture} mark=${hit.same_picture} />
    </li>`}
  <//>`;
