import {
  Index,
  asForm,
  asJson,
  download,
  markPicture,
  pageImage,
  pageLink,
  post,
  useAction,
  useLoad,
} from "../api.js";
import { html, useContext } from "../preact.js";
import { address, amend, go } from "../router.js";
import {
  Choose,
  DropZone,
  Empty,
  FolderFilter,
  KINDS,
  Kind,
  LineForm,
  Loaded,
  NoPages,
  Picture,
  Problem,
  Select,
  counted,
  fileName,
  useDrops,
  useShown,
} from "../widgets.js";

const NEAR_MISSES = 12;
const FIRST_ASK = 60; // hits; if nearly all of them match, every match is asked for
// An uploaded query never enters the index, so its address holds a key into this tab's memory.
const uploads = new Map();

function searchFor([file], query) {
  const upload = Date.now().toString(36);
  uploads.set(upload, { file, url: URL.createObjectURL(file) });
  go(address("/search", { upload, kind: query.get("kind"), folder: query.get("folder") }));
}

export function Search({ query }) {
  const onFiles = (files) => searchFor(files, query);
  const upload = uploads.get(query.get("upload"));
  if (!useContext(Index).pages) return html`<${NoPages} />`;
  if (upload || query.has("mark") || query.has("file")) {
    const key = ["upload", "mark", "file", "page", "box"].map((field) => query.get(field)).join();
    return html`<${Results} key=${key} query=${query} upload=${upload} onFiles=${onFiles} />`;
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
      <//>
      <p>Or <a href="/library">open a page</a> and click a mark, or <a href="/discover">see which marks recur</a>.</p>
    </section>`;
}

function Results({ query, upload, onFiles }) {
  const one = (...keys) => Object.fromEntries(keys.map((key) => [key, query.get(key)]));
  const source = one("mark", "file", "page", "box");
  const judged = { right: query.getAll("right"), wrong: query.getAll("wrong") };
  const fields = { query: upload?.file, ...source, ...judged, ...one("kind", "folder") };
  const found = useLoad(async () => {
    const hits = await post("/search", { ...fields, top: FIRST_ASK });
    return hits.length === FIRST_ASK && hits.at(-1).match ? post("/search", fields) : hits;
  }, [String(query)]);
  const matches = found.data?.filter((hit) => hit.match) ?? [];
  const misses = found.data?.filter((hit) => !hit.match).slice(0, NEAR_MISSES) ?? [];
  const saving = useAction();
  useDrops(onFiles);

  const judge = (mark, verdict) => {
    const others = (key) => judged[key].filter((id) => id !== mark);
    const lists = { right: others("right"), wrong: others("wrong") };
    if (!judged[verdict].includes(mark)) lists[verdict].push(mark);
    amend(lists);
  };
  const saveCsv = () => download("/search", asForm({ ...fields, format: "csv" }), "hits.csv");
  const saveZip = () =>
    download("/files/export", asJson(matches.map((hit) => hit.file)), "documents.zip");
  const preview =
    upload?.url ??
    (source.mark ? markPicture(source.mark) : pageImage(source, { box: source.box, side: 400 }));
  const count = judged.right.length + judged.wrong.length;

  return html`
    <div class="split">
      <aside class="card query">
        <div class="crop"><${Picture} src=${preview} alt="What you are looking for" /></div>
        <${Choose} onFiles=${onFiles}>Search for another<//>
        <${Select} label="Kind" value=${fields.kind} onChange=${(kind) => amend({ kind })}
          options=${[["", "Any"], ...KINDS.map((kind) => [kind, kind])]} />
        <${FolderFilter} value=${fields.folder} onChange=${(folder) => amend({ folder })} />
        <${NameIt} fields=${{ ...source, examples: upload?.file }} />
      </aside>
      <section aria-busy=${found.loading}>
        <${Loaded} from=${found} saying="Searching…">${() => html`
          <header class="toolbar">
            <h1 aria-live="polite">${matches.length ? counted(matches.length, "matching page") : "No matches"}</h1>
            ${
              count > 0 &&
              html`
              <button class="quiet" onClick=${() => amend({ right: null, wrong: null })}>Undo ${counted(count, "judgement")}</button>`
            }
            <button onClick=${saving.run(saveCsv)} disabled=${saving.busy}>Export CSV</button>
            <button onClick=${saving.run(saveZip)} disabled=${saving.busy || !matches.length}>Download ZIP</button>
          </header>
          <${Problem} error=${saving.error} />
          ${
            matches.length
              ? html`<${Hits} hits=${matches} judged=${judged} judge=${judge} label="Matches" />`
              : html`<${Empty} title="This mark is not in the index">If a near miss is right after all, say so, and the search learns from it.<//>`
          }
          ${
            misses.length > 0 &&
            html`
            <h2 class="rule">Near misses</h2>
            <${Hits} hits=${misses} judged=${judged} judge=${judge} label="Near misses" />`
          }`}
        <//>
      </section>
    </div>`;
}

function NameIt({ fields }) {
  const name = async (name) => {
    const enrolled = await post("/enroll", { ...fields, name });
    go(address("/names", { name: enrolled.name }));
  };
  return html`<div class="field wide"><span>Whose is it?</span><${LineForm} label="Name" button="Save" onSubmit=${name} /></div>`;
}

function Hits({ hits, judged, judge, label }) {
  const [shown, more] = useShown(hits, 120);
  return html`
    <ul class="grid" aria-label=${label}>
      ${shown.map((hit) => html`<${Hit} key="${hit.file}/${hit.page}" hit=${hit} judged=${judged} judge=${judge} />`)}
    </ul>
    ${more}`;
}

function Hit({ hit, judged, judge }) {
  const [mark, name] = [String(hit.mark), fileName(hit.path)];
  const src = hit.mark ? markPicture(mark) : pageImage(hit, { box: hit.box.join(), side: 300 });
  const verdict = (key, sign, title) => html`
    <button class="verdict ${key}" title=${title} aria-label="${title}: ${name}"
      aria-pressed=${judged[key].includes(mark)} onClick=${() => judge(mark, key)}>${sign}</button>`;
  return html`
    <li class="card tile ${hit.match ? "" : "faint"}">
      <a href=${pageLink(hit)} title=${hit.path}>
        <span class="crop"><${Picture} src=${src} lazy=${hit.rank > FIRST_ASK} /></span>
        <b class="clip">${name}</b>
      </a>
      <div class="foot">
        <span class="clip"><${Kind} kind=${hit.kind} /> p. ${hit.page}<span class="score"> · ${hit.score.toFixed(2)}</span></span>
        ${hit.mark && [verdict("right", "✓", "Right"), verdict("wrong", "✕", "Wrong")]}
      </div>
    </li>`;
}
