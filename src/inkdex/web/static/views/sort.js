import { asJson, download, get, post, useAction, useJob, useLoad } from "../api.js";
import { html, useState } from "../preact.js";
import { address, amend, go } from "../router.js";
import {
  Empty,
  Failures,
  Heading,
  JobState,
  KINDS,
  Loaded,
  NoNames,
  Picture,
  Problem,
  Select,
  Source,
  counted,
  fileName,
  useShown,
} from "../widgets.js";

export function Sort({ query }) {
  const [id, by] = [query.get("job"), query.get("by")];
  const names = useLoad(() => get("/names"), []);
  const job = useJob(id);
  const start = async (source) =>
    go(address("/sort", { job: (await post("/jobs/sort", { ...source, by })).id }));
  return html`
    <div class="toolbar">
      <${Heading} title="Sort">See how documents would be filed, correct it, and download the folders. Nothing is moved.<//>
      ${
        id
          ? html`<a class="button" href="/sort">Sort others</a>`
          : html`<${Select} label="File by" value=${by} onChange=${(by) => amend({ by })}
            options=${[["", "Any mark"], ...KINDS.map((kind) => [kind, kind])]} />`
      }
    </div>
    <${Loaded} from=${names}>${(all) => {
      if (!all.length) return html`<${NoNames} />`;
      if (!id) return html`<${Source} verb="Preview" onChosen=${start} />`;
      return html`<${JobState} job=${job} doing="Sorting">${(result) => html`
        <${Preview} key=${id} job=${id} names=${all.map(({ name }) => name)} ...${result} />`}<//>`;
    }}<//>`;
}

function Preview({ job, names, documents, failures }) {
  const [corrections, setCorrections] = useState(
    () => JSON.parse(sessionStorage.getItem(job)) ?? {},
  );
  const saving = useAction();
  const correct = (number, name) => {
    const all = { ...corrections, [number]: name };
    sessionStorage.setItem(job, JSON.stringify(all));
    setCorrections(all);
  };
  const numbered = documents.map((one, n) => ({
    ...one,
    number: n + 1,
    name: corrections[n + 1] ?? one.name ?? "",
  }));
  const folders = [...Map.groupBy(numbered, ({ name }) => name)].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  const save = () => download(`/jobs/${job}/filed`, asJson(corrections), "filed.zip");
  return html`
    <${Failures} failures=${failures} />
    ${
      !documents.length
        ? html`<${Empty} title="No documents">There was no PDF or image to sort.<//>`
        : html`
      <div class="toolbar">
        <h2>${counted(documents.length, "document")} in ${counted(folders.length, "folder")}</h2>
        <button class="primary" disabled=${saving.busy} onClick=${saving.run(save)}>Download ZIP</button>
      </div>
      <${Problem} error=${saving.error} />
      ${folders.map(([name, held]) => html`<${Folder} key=${name} ...${{ job, name, held, names, correct }} />`)}`
    }`;
}

function Folder({ job, name, held, names, correct }) {
  const [shown, more] = useShown(held, 24);
  return html`
    <h3 class="rule">${name || "Unknown"} <span class="muted">${held.length}</span></h3>
    <ul class="grid pages" aria-label=${name || "Unknown"}>
      ${shown.map(({ number, source }) => {
        const image = `/api/jobs/${job}/documents/${number}/image`;
        return html`
          <li class="card tile" key=${number}>
            <a href=${image} target="_blank" title=${source}>
              <span class="crop sheet"><${Picture} src="${image}?side=360" /></span>
              <b class="clip">${fileName(source)}</b>
            </a>
            <select aria-label="Folder of ${fileName(source)}" value=${name} onChange=${(event) => correct(number, event.target.value)}>
              <option value="">Unknown</option>
              ${names.map((other) => html`<option value=${other}>${other}</option>`)}
            </select>
          </li>`;
      })}
    </ul>
    ${more}`;
}
