import { markPicture, nameLink, namedMarks, pageImage, pageLink, post } from "../api.js";
import { useIndex, useLoad, useNames } from "../hooks.js";
import { html } from "../preact.js";
import { address, amend, go } from "../router.js";
import { Empty, Loaded, NameLink, NoPages, Picture, counted } from "../widgets/basics.js";
import { Choose, DropZone, useDrops, useUpload } from "../widgets/files.js";
import { FolderFilter, KindSelect, NameForm, NameOptions } from "../widgets/forms.js";
import { Exports, Hits, Verdict } from "../widgets/hits.js";

const NEAR_MISSES = 12;
const SCANS = ["file", "upload", "job"];

const picked = (query, ...keys) => Object.fromEntries(keys.map((key) => [key, query.get(key)]));
const sourceIn = (query) => picked(query, ...SCANS, "document", "page", "box", "mark");

/** The request that an address stands for. */
const requestOf = (query) => ({
  ...sourceIn(query),
  ...picked(query, "name", "kind", "folder"),
  right: query.getAll("right"),
  wrong: query.getAll("wrong"),
  misses: NEAR_MISSES,
});

export function Search({ query }) {
  const [onFiles, uploading] = useUpload(async ([file, ...others]) => {
    const { upload, pages } = await post("/uploads", { file });
    const notes = { pages: pages > 1 ? pages : null, others: others.length || null };
    go(address("/search", { upload, ...notes, ...picked(query, "kind", "folder") }));
  });
  if (!useIndex().pages) return html`<${NoPages} />`;
  if ([...SCANS, "mark", "name"].some((key) => query.has(key))) {
    return html`${uploading}<${Results} query=${query} onFiles=${onFiles} />`;
  }
  return html`
    <section class="hero">
      <h1>Find every page that carries a mark</h1>
      <${DropZone} onFiles=${onFiles}>
        <h2>Drop or paste a logo, signature or stamp</h2>
        <p>A crop, a screenshot, a photo or a whole page will do.</p>
        <p class="buttons">
          <${Choose} primary onFiles=${onFiles}>Choose a file<//>
          <${Choose} accept="image/*" capture="environment" onFiles=${onFiles}>Take a photo<//>
        </p>
        ${uploading}
      <//>
      <p>Or <a href="/library">open a page</a> and click a mark, <a href="/discover">see which marks recur</a>, or <a href="/names">start from a name</a>.</p>
    </section>`;
}

function Results({ query, onFiles }) {
  const request = requestOf(query);
  const found = useLoad(() => post("/search", request), [request]);
  useDrops(onFiles);
  return html`
    <div class="split">
      <aside class="card query">
        ${request.name ? html`<${NameLink} name=${request.name} />` : html`<${Preview} query=${query} />`}
        <${Choose} onFiles=${onFiles}>Search for another<//>
        <${KindSelect} value=${request.kind} onChange=${(kind) => amend({ kind })} />
        <${FolderFilter} value=${request.folder} onChange=${(folder) => amend({ folder })} />
        ${!request.name && html`<${NameIt} source=${sourceIn(query)} />`}
      </aside>
      <section aria-busy=${found.loading}>
        <${Loaded} from=${found} saying="Searching…">${(hits) => html`<${Found} hits=${hits} request=${request} />`}<//>
      </section>
    </div>`;
}

function Preview({ query }) {
  const { mark, box, ...place } = sourceIn(query);
  const [pages, others] = ["pages", "others"].map((key) => Number(query.get(key)));
  const src = mark ? markPicture(mark) : pageImage(place, { box, side: 400 });
  return html`
    <div class="crop"><${Picture} src=${src} alt="What you are looking for" /></div>
    ${
      !mark &&
      html`
      <p class="muted">
        ${pages > 1 && `This is page 1 of ${pages}. `}
        ${others > 0 && `A search takes one file, so ${others} more went unused. `}
        <a href=${pageLink(place, { box })}>Choose on the page</a>
      </p>`
    }`;
}

function NameIt({ source }) {
  const save = async (name) => go(nameLink((await post("/enroll", { ...source, name })).name));
  return html`
    <div class="field wide">
      <span>Whose is it?</span>
      <${NameForm} label="Name" button="Save" onSubmit=${save} />
      <${NameOptions} names=${useNames()} />
    </div>`;
}

function Found({ hits, request }) {
  const { right, wrong } = request;
  const [matches, misses] = [true, false].map((match) => hits.filter((hit) => hit.match === match));
  const rejected = useLoad(async () => (wrong.length ? namedMarks(wrong) : []), [wrong]).data ?? [];
  const judge = (mark, verdict) => {
    const lists = {
      right: right.filter((id) => id !== mark),
      wrong: wrong.filter((id) => id !== mark),
    };
    if (!request[verdict].includes(mark)) lists[verdict].push(mark);
    amend(lists);
  };
  const controls = (hit) =>
    !request.name &&
    Object.entries({ right: "Right", wrong: "Wrong" }).map(
      ([verdict, title]) => html`
      <${Verdict} ...${{ hit, verdict, title }} pressed=${request[verdict].includes(String(hit.mark))}
        onClick=${() => judge(String(hit.mark), verdict)} />`,
    );
  const section = (label, listed) =>
    listed.length > 0 &&
    html`<h2 class="rule">${label}</h2><${Hits} hits=${listed} label=${label} controls=${controls} />`;
  const judged = right.length + wrong.length;
  return html`
    <header class="toolbar">
      <h1 aria-live="polite">${matches.length ? counted(matches.length, "matching page") : "No matches"}</h1>
      ${
        judged > 0 &&
        html`<button class="quiet" onClick=${() => amend({ right: null, wrong: null })}>Undo ${counted(judged, "judgement")}</button>`
      }
      <${Exports} fields=${() => requestOf(new URLSearchParams(location.search))} />
    </header>
    ${matches.length ? html`<${Hits} hits=${matches} label="Matches" controls=${controls} />` : html`<${NoMatch} ...${request} />`}
    ${section("Near misses", misses)}
    ${section(
      "Marked wrong",
      rejected.map(({ mark }) => ({ ...mark, mark: mark.id })),
    )}`;
}

function NoMatch({ kind, folder, name, wrong }) {
  if (kind || folder) {
    return html`
      <${Empty} title="No ${kind ?? "mark"} matches${folder ? ` in ${folder}` : ""}">
        <button onClick=${() => amend({ kind: null, folder: null })}>Search without the filters</button>
      <//>`;
  }
  if (name) return html`<${Empty} title="No page carries this name" />`;
  return html`
    <${Empty} title=${wrong.length ? "No other page matches" : "No page in the index matches this mark"}>
      If a near miss is right after all, say so, and the search learns from it.
    <//>`;
}
