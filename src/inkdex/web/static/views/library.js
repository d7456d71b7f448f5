import {
  Index,
  get,
  isOver,
  pageImage,
  pageLink,
  post,
  useJob,
  useLoad,
  usePaged,
} from "../api.js";
import { html, useContext, useEffect } from "../preact.js";
import { address, amend, go } from "../router.js";
import {
  Empty,
  Failures,
  FolderFilter,
  Heading,
  JobState,
  Loaded,
  More,
  Picture,
  Source,
  counted,
  fileName,
} from "../widgets.js";

const FILES = 48;

export function Library({ query }) {
  const index = useContext(Index);
  const running = useLoad(() => get("/jobs"), []).data?.findLast(
    (job) => job.task === "index" && !isOver(job),
  );
  const id = query.get("job") ?? running?.id;
  const job = useJob(id);
  useEffect(() => void (job.data && isOver(job.data) && index.refresh()), [job.data?.state, id]);
  const add = async (source) =>
    go(address("/library", { job: (await post("/jobs/index", source)).id }));
  const source = html`<${Source} verb="Add folder" folders=${index.local} onChosen=${add} />`;
  const progress =
    id &&
    html`<${JobState} job=${job} doing="Reading">${(report) => html`<${Report} ...${report} />`}<//>`;
  const failures = html`<${Failures} failures=${index.failures} total=${index.failed} />`;

  if (!index.pages) {
    return html`
      <section class="hero">
        <h1>Start with your documents</h1>
        <p>inkdex finds their logos, signatures and stamps. Your scans are never changed.</p>
        ${progress} ${failures} ${source}
      </section>`;
  }
  return html`
    <${Heading} title="Library">${counted(index.pages, "page")} in ${counted(index.files, "file")}. Open one to search for its marks.<//>
    ${progress} ${failures}
    <div class="toolbar">
      <${FolderFilter} value=${query.get("folder")} onChange=${(folder) => amend({ folder })} />
      <button class="primary" aria-expanded=${query.has("add")} onClick=${() => amend({ add: query.has("add") ? null : 1 })}>
        Add documents
      </button>
    </div>
    ${query.has("add") && source}
    <${Files} folder=${query.get("folder")} count=${index.files} />`;
}

function Report({ pages, indexed, unchanged, removed, failures }) {
  const listed = new Set(useContext(Index).failures.map(({ path }) => path));
  return html`
    <p class="notice" role="status">
      Added ${counted(pages, "page")} in ${counted(indexed, "file")}.
      ${unchanged > 0 && ` ${unchanged} unchanged.`}${removed > 0 && ` ${removed} removed.`}
      ${indexed + unchanged > 0 && html` <a href="/search">Search</a> or <a href="/discover">discover</a> their marks.`}
    </p>
    <${Failures} failures=${failures.filter(({ path }) => !listed.has(path))} />`;
}

function Files({ folder, count }) {
  const list = usePaged((last) => get("/files", { folder, after: last?.id, limit: FILES }), FILES, [
    folder,
    count,
  ]);
  return html`<${Loaded} from=${list}>${({ items }) => html`
    ${!items.length && html`<${Empty} title="Nothing here">No indexed file lies in that folder.<//>`}
    <ul class="grid pages" aria-label="Files">
      ${items.map(
        ({ id, path, pages }) => html`
        <li class="card tile" key=${id}>
          <a href=${pageLink({ file: id, page: 1 })} title=${path}>
            <span class="crop sheet"><${Picture} src=${pageImage({ file: id, page: 1 }, { side: 360 })} /></span>
            <b class="clip">${fileName(path)}</b>
          </a>
          <div class="foot">${counted(pages, "page")}</div>
        </li>`,
      )}
    </ul>
    <${More} list=${list} />`}<//>`;
}
