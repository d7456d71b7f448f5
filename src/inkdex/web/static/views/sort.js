import { asForm, asJson, call, download, json, nameLink, pageImage, pageLink } from "../api.js";
import { useNames } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Action,
  Empty,
  Heading,
  Items,
  NoNames,
  Notice,
  Picture,
  counted,
  fileName,
} from "../widgets/basics.js";
import { Source } from "../widgets/files.js";
import { KindSelect, NameForm, NameOptions } from "../widgets/forms.js";
import { JobState, LeftOutOfJob, RecentJobs, sourceOf, startJob } from "../widgets/jobs.js";

export function Sort({ query }) {
  const [id, by] = [query.get("job"), query.get("by")];
  const names = useNames();
  return html`
    <div class="toolbar">
      <${Heading} title="Sort">See how documents would be filed, correct it, and download the folders. Nothing is moved.<//>
      ${
        id
          ? html`<a class="button" href="/sort">Sort others</a>`
          : html`<${KindSelect} label="File by" any="Sender" value=${by} onChange=${(by) => amend({ by })} />`
      }
    </div>
    <${NameOptions} names=${names} />
    ${
      id
        ? html`<${JobState} id=${id}>${(job, reload) => html`
          <${Result} job=${job} stack=${Number(query.get("stack"))} onChange=${() => (reload(), names.reload())} />`}<//>`
        : names.data?.length === 0
          ? html`<${RecentJobs} view="sort" /><${NoNames} />`
          : html`
          <${RecentJobs} view="sort" />
          <${Source} verb="Preview" onChosen=${(source) => startJob("sort", { ...source, by, split: true })} />`
    }`;
}

function Result({ job, stack, onChange }) {
  const [untaught, setUntaught] = useState();
  const corrected = useRef();
  let first; // the number of the file's first document, which no cut of that file changes
  const documents = job.result.documents.map((one, n) => {
    if (one.pages[0] === 1) first = n + 1;
    return { ...one, job: job.id, document: n + 1, first };
  });
  const path = ({ document }) => `/jobs/${job.id}/documents/${document}`;
  const edits = {
    /** The first of the documents teaches the name. */
    async correct(held, name) {
      for (const one of held) {
        const teach = one === held[0];
        const { taught } = await json(`${path(one)}/name`, asForm({ name, teach }, "PUT"));
        if (teach) setUntaught(name && !taught && fileName(one.source));
      }
      corrected.current = held[0].document;
      onChange();
    },
    async cut(one, starts) {
      await call(`${path(one)}/cuts`, asJson(starts, "PUT"));
      onChange();
    },
  };
  useEffect(() => {
    // A corrected tile is drawn anew in its folder, and the focus follows it.
    if (document.activeElement === document.body) {
      document.getElementById(`folder-${corrected.current}`)?.focus({ preventScroll: true });
    }
  }, [job]);
  const parts = documents.filter((one) => one.first === stack);
  return html`
    ${untaught && html`<${Notice}>${untaught} is filed as you said, but had nothing new to teach.<//>`}
    ${parts.length ? html`<${Stack} parts=${parts} edits=${edits} />` : html`<${Folders} ...${{ job, documents, edits }} />`}`;
}

function Folders({ job, documents, edits }) {
  const folders = Map.groupBy(documents, ({ name }) => name);
  const named = [...folders].filter(([name]) => name).sort(([a], [b]) => a.localeCompare(b));
  const groups = [...Map.groupBy(folders.get(null) ?? [], ({ group }) => group)];
  const alike = groups.filter(([group, held]) => group != null && held.length > 1);
  const alone = groups.filter((group) => !alike.includes(group)).flatMap(([, held]) => held);
  const save = () => download(`/jobs/${job.id}/filed`, asJson({}), "filed.zip");
  return html`
    <${LeftOutOfJob} job=${job} />
    ${
      documents.length
        ? html`
        <div class="toolbar">
          <h2 title=${sourceOf(job.request)}>${counted(documents.length, "document")} in ${counted(folders.size, "folder")}</h2>
          <${Action} class="primary" onClick=${save}>Download ZIP<//>
        </div>`
        : html`<${Empty} title="No documents">No PDF or image in ${sourceOf(job.request)} could be read.<//>`
    }
    ${alike.map(
      ([group, held], n) => html`
      <${Folder} key=${group} title="Unknown sender ${n + 1}" held=${held} edits=${edits}>
        <${NameForm} label="Name for all ${held.length}" button="File all" onSubmit=${(name) => edits.correct(held, name)} />
      <//>`,
    )}
    ${alone.length > 0 && html`<${Folder} title="Unknown" held=${alone} edits=${edits} />`}
    ${named.map(([name, held]) => html`<${Folder} key=${name} title=${name} link=${nameLink(name)} held=${held} edits=${edits} />`)}`;
}

const Folder = ({ title, link, held, edits, children }) => html`
  <h3 class="rule">${link ? html`<a href=${link}>${title}</a>` : title} <span class="muted">${counted(held.length, "document")}</span></h3>
  ${children && html`<div class="toolbar filters">${children}</div>`}
  <${Items} items=${held} label=${title} class="grid wide" step=${24}>
    ${(one) => html`<${Tile} key="${one.source} ${one.document}" one=${one} edits=${edits} />`}
  <//>`;

const spanOf = ({ pages: [first, last] }) =>
  first === last ? `page ${first}` : `pages ${first} to ${last}`;

function Tile({ one, edits }) {
  const place = { ...one, page: one.pages[0] };
  const isPart = one.action === "split";
  const mayCut = !isPart && one.proposed.length > 1;
  return html`
    <li class="card tile">
      <a href=${pageLink(place)} title=${one.source}>
        <span class="crop sheet head"><${Picture} src=${pageImage(place, { side: 480 })} /></span>
        <b class="clip">${fileName(one.source)}</b>
      </a>
      ${
        one.can_be_cut &&
        one.file_pages > 1 &&
        html`
        <div class="foot wrap">
          <a href=${address("/sort", { job: one.job, stack: one.first })}>
            ${isPart ? `${spanOf(one)} of ${one.file_pages}` : counted(one.file_pages, "page")}: show and cut
          </a>
          ${mayCut && html`<${Action} class="quiet" onClick=${() => edits.cut(one, one.proposed)}>Cut into ${one.proposed.length}<//>`}
        </div>`
      }
      ${isPart && !one.can_be_cut && html`<p class="foot">Attached, ${spanOf(one)}</p>`}
      <${Naming} one=${one} edits=${edits} />
    </li>`;
}

/** Why a document has its name, and the ways to give it another. */
function Naming({ one, edits }) {
  const { name, suggestion, reasons, corrected } = one;
  const label = `Folder of ${fileName(one.source)}${one.action === "split" ? `, ${spanOf(one)}` : ""}`;
  return html`
    ${corrected ? html`<p class="foot">Filed by you</p>` : reasons.length > 0 && html`<details class="why"><summary>Why</summary>${reasons.map((reason) => html`<p>${reason}</p>`)}</details>`}
    ${!name && suggestion && html`<${Action} class="primary clip" onClick=${() => edits.correct([one], suggestion)}>File under ${suggestion}<//>`}
    <${NameForm} key=${name} id="folder-${one.document}" label=${label} placeholder=${name ?? "Whose is it?"} button="File"
      onSubmit=${(text) => edits.correct([one], text)} />
    ${name && html`<${Action} class="quiet" onClick=${() => edits.correct([one], "")}>Set aside as unknown<//>`}`;
}

/** Every page of one file, each of which can start a document. */
function Stack({ parts, edits }) {
  const [whole] = parts;
  const starts = parts.map(({ pages }) => pages[0]);
  const pages = Array.from({ length: whole.file_pages }, (_, n) => n + 1);
  const cut = (at) => () => edits.cut(whole, at);
  const toggled = (page) =>
    starts.includes(page) ? starts.filter((n) => n !== page) : [...starts, page];
  return html`
    <div class="toolbar">
      <h2 class="clip">${fileName(whole.source)}: ${counted(parts.length, "document")}</h2>
      <${Action} onClick=${cut(whole.proposed)}>Cut as proposed<//>
      <${Action} onClick=${cut([1])}>Keep whole<//>
      <a class="button primary" href=${address("/sort", { job: whole.job })}>Done</a>
    </div>
    <${Items} items=${pages} label="Pages" step=${96}>${(page) => {
      const part = parts[starts.indexOf(page)];
      return html`
        <li key=${page} class="card tile ${part ? "starts" : ""}">
          <a href=${pageLink({ ...whole, page })}>
            <span class="crop sheet"><${Picture} src=${pageImage({ ...whole, page }, { side: 360 })} /></span>
            <b>Page ${page}${part && `: ${part.name ?? "unknown"}`}</b>
          </a>
          ${
            page > 1 &&
            html`<${Action} aria-label="Cut before page ${page}" aria-pressed=${Boolean(part)} onClick=${cut(toggled(page))}>✂ Cut before<//>`
          }
          ${part && html`<${Naming} one=${part} edits=${edits} />`}
        </li>`;
    }}<//>`;
}
