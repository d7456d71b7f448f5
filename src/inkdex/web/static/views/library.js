import { change, get, json, pageImage, pageLink, post } from "../api.js";
import { useIndex, usePaged } from "../hooks.js";
import { html, useState } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Action,
  Empty,
  Heading,
  Loaded,
  More,
  Notice,
  Picture,
  counted,
  fileName,
} from "../widgets/basics.js";
import { Source, useDrops, useUpload } from "../widgets/files.js";
import { Filter, FolderFilter, LineForm } from "../widgets/forms.js";
import {
  JobList,
  JobState,
  LeftOut,
  LeftOutOfJob,
  isActive,
  needsResuming,
  startJob,
} from "../widgets/jobs.js";

const FILES = 48;
const REQUEST = { files: 500, bytes: 400 << 20 }; // within the server's limits

/** Uploads that are too many for one request become several jobs. */
async function add({ files, folder }) {
  let [portion, bytes] = [[], 0];
  for (const file of files ?? []) {
    if (portion.length && (portion.length === REQUEST.files || bytes + file.size > REQUEST.bytes)) {
      await post("/jobs/index", { files: portion });
      [portion, bytes] = [[], 0];
    }
    portion.push(file);
    bytes += file.size;
  }
  await startJob("index", { files: portion, folder });
}

export function Library({ query }) {
  const index = useIndex();
  const source = html`<${Source} verb="Add folder" folders=${index.local} onChosen=${add} />`;
  const [folder, named] = [query.get("folder"), query.get("named")];
  if (!index.pages) {
    return html`
      <section class="hero">
        <h1>Start with your documents</h1>
        <p>inkdex finds their logos, signatures and stamps. Your scans are never changed.</p>
        <div><${Reading} id=${query.get("job")} /></div>
        ${source}
      </section>`;
  }
  return html`
    <${Heading} title="Library">${counted(index.pages, "page")} in ${counted(index.files, "file")}. Open one to search for its marks, or drop more here.<//>
    <${Reading} id=${query.get("job")} />
    <div class="toolbar filters">
      <${Filter} label="Find by name" placeholder="Part of a file's name" value=${named} onChange=${(named) => amend({ named })} />
      <${FolderFilter} value=${folder} onChange=${(folder) => amend({ folder })} />
      <span class="spacer" />
      <a class="button" href=${address("/report", { folder })}>Report</a>
      <button class="primary" aria-expanded=${query.has("add")} onClick=${() => amend({ add: query.has("add") ? null : 1 })}>
        Add documents
      </button>
    </div>
    ${query.has("add") ? source : html`<${DropAnywhere} />`}
    <${FolderTools} folder=${folder} />
    <${Files} folder=${folder} named=${named} />`;
}

function DropAnywhere() {
  const [upload, state] = useUpload((files) => add({ files }));
  return html`${useDrops(upload) && html`<p class="dropzone hovering overlay">Drop to add to the library</p>`}${state}`;
}

/** The job that was opened, the others that are not finished, and the files that were left out. */
function Reading({ id }) {
  const index = useIndex();
  const isOpen = (job) => job.task === "index" && (isActive(job) || needsResuming(job));
  const retry = index.local && ((path) => add({ folder: path }));
  return html`
    <${JobList} label="Unfinished" jobs=${index.jobs.filter((job) => isOpen(job) && job.id !== id)} />
    ${id ? html`<${JobState} id=${id}>${(job) => html`<${Added} job=${job} />`}<//>` : html`<${LeftOut} ...${index} retry=${retry} />`}`;
}

function Added({ job }) {
  const { pages, indexed, unchanged, moved, removed, offline } = job.result;
  const others = Object.entries({ unchanged, moved, removed, offline }).filter(([, n]) => n);
  return html`
    <${Notice}>
      Added ${counted(pages, "page")} in ${counted(indexed, "file")}.
      ${others.map(([what, n]) => ` ${counted(n, "file")} ${what}.`)}
      ${indexed + unchanged > 0 && html` <a href="/search">Search</a> or <a href="/discover">discover</a> their marks.`}
    <//>
    <${LeftOutOfJob} job=${job} />`;
}

function FolderTools({ folder }) {
  const { local, refresh } = useIndex();
  const [done, setDone] = useState();
  const finish = (message, next) => (setDone(message), amend({ folder: next }), refresh());
  const remove = async () => {
    if (
      !confirm(`Take the files in ${folder} out of the library? Only uploaded copies are deleted.`)
    )
      return;
    const { removed } = await json(address("/folders", { folder }), { method: "DELETE" });
    finish(`Removed ${counted(removed, "file")} from the library.`, null);
  };
  const relocate = async (to) => {
    const { moved, stayed } = await json(address("/folders", { folder, to }), { method: "PATCH" });
    const rest = stayed
      ? ` ${counted(stayed, "file")} not found there, and left in ${folder}.`
      : "";
    finish(`Relocated ${counted(moved, "file")}.${rest}`, to);
  };
  return html`
    ${done && html`<${Notice}>${done}<//>`}
    ${
      folder &&
      html`
      <div class="toolbar filters">
        ${local && html`<${LineForm} label="The folder's new place" button="Relocate" onSubmit=${relocate} />`}
        <${Action} class="danger" onClick=${remove}>Remove this folder<//>
      </div>`
    }`;
}

function Files({ folder, named }) {
  const { files, pages, refresh } = useIndex();
  const next = (items) => get("/files", { folder, named, after: items.at(-1)?.id, limit: FILES });
  const list = usePaged(next, FILES, [folder, named], [files, pages]);
  const remove = async ({ id, path }) => {
    if (!confirm(`Take ${fileName(path)} out of the library? Only an uploaded copy is deleted.`))
      return;
    await change("DELETE", `/files/${id}`);
    refresh();
  };
  return html`<${Loaded} from=${list}>${({ items }) => html`
    ${!items.length && html`<${Empty} title="Nothing here">No indexed file fits these filters.<//>`}
    <ul class="grid pages" aria-label="Files">
      ${items.map(
        (file) => html`
        <li class="card tile" key=${file.id}>
          <a href=${pageLink({ file: file.id })} title=${file.path}>
            <span class="crop sheet"><${Picture} src=${pageImage({ file: file.id }, { side: 360 })} /></span>
            <b class="clip">${fileName(file.path)}</b>
          </a>
          <div class="foot wrap">
            <span>${counted(file.pages, "page")}</span>
            <${Action} class="quiet" aria-label="Remove ${fileName(file.path)}" onClick=${() => remove(file)}>Remove<//>
          </div>
        </li>`,
      )}
    </ul>
    <${More} more=${list.more} />`}<//>`;
}
