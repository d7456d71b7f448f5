import { download, nameLink, pageLink } from "../api.js";
import { useIndex } from "../hooks.js";
import { html } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Action,
  Certificate,
  Empty,
  Heading,
  Items,
  Kind,
  MarkLink,
  NoPages,
  SamePicture,
  counted,
  fileName,
} from "../widgets/basics.js";
import { FolderFilter } from "../widgets/forms.js";
import { JobState, RecentJobs, sourceOf, startJob } from "../widgets/jobs.js";

export function Report({ query }) {
  const start = () =>
    startJob("report", { folder: new URLSearchParams(location.search).get("folder") });
  if (!useIndex().pages) return html`<${NoPages} />`;
  return html`
    <${Heading} title="Report">Each document's sender, signers, stamps and certificates.<//>
    ${
      query.has("job")
        ? html`<${JobState} id=${query.get("job")}>${(job) => html`<${Rows} ...${job} />`}<//>`
        : html`
        <${RecentJobs} view="report" />
        <div class="toolbar filters">
          <${FolderFilter} value=${query.get("folder")} onChange=${(folder) => amend({ folder })} />
          <${Action} class="primary" onClick=${start}>Make a report<//>
        </div>`
    }`;
}

function Rows({ id, request, created, result: { rows, total } }) {
  const save = (name) => () => download(`/jobs/${id}/${name}`, {}, name);
  return html`
    <div class="toolbar">
      <div>
        <h2>${counted(total, "document")}${total > rows.length && `, of which ${rows.length} are shown`}</h2>
        <p class="muted path">In ${sourceOf(request)}, as of ${new Date(1000 * created).toLocaleString()}</p>
      </div>
      <${Action} onClick=${save("report.csv")}>Export CSV<//>
      <${Action} onClick=${save("report.html")}>Export HTML<//>
      <a class="button" href=${address("/report", request)}>Make another</a>
    </div>
    ${!total && html`<${Empty} title="Nothing here">No indexed file lies in that folder.<//>`}
    <${Items} items=${rows} label="Documents" class="rows" step=${50}>${(row) => html`<${Row} key=${row.file} ...${row} />`}<//>`;
}

const Row = ({ file, path, pages, sender, marks, certificates }) => html`
  <li class="card report">
    <div class="foot">
      <a class="clip" href=${pageLink({ file })} title=${path}><b>${fileName(path)}</b></a>
      <span>${counted(pages, "page")}</span>
      <span>${sender ? html`From <a href=${nameLink(sender)}>${sender}</a>` : "Sender unknown"}</span>
    </div>
    ${marks.map(
      ({ name, group, same_picture, ...mark }) => html`
      <div class="why">
        <${MarkLink} mark=${{ ...mark, file, path }} />
        <${Kind} kind=${mark.kind} /> ${name ? html`<a href=${nameLink(name)}>${name}</a>` : group && `in group ${group}`}
        <${SamePicture} mark=${same_picture} />
      </div>`,
    )}
    ${certificates.map((field) => html`<${Certificate} ...${field} />`)}
  </li>`;
