import { change, get, post } from "../api.js";
import { useIndex, useLoad, useNames, usePaged } from "../hooks.js";
import { html, useState } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Action,
  Empty,
  Heading,
  Items,
  Kind,
  Loaded,
  MarkLink,
  More,
  NameLink,
  NoPages,
  Notice,
  counted,
  fileName,
} from "../widgets/basics.js";
import { KindSelect, NameForm, NameOptions } from "../widgets/forms.js";
import { JobState, startJob } from "../widgets/jobs.js";

const MEMBERS = 100;
const REQUEST = { min_pages: 2 };

export function Discover({ query }) {
  const names = useNames();
  const [job, number] = [query.get("job"), query.get("group")];
  if (!useIndex().pages) return html`<${NoPages} />`;
  return html`
    <${NameOptions} names=${names} />
    <${number ? Members : Overview} job=${job} number=${number} kind=${query.get("kind")} onNamed=${names.reload} />`;
}

/** Shows the last job, and starts the first. */
function Overview({ job, kind, onNamed }) {
  const { jobs, refreshJobs } = useIndex();
  const opened = useLoad(async () => {
    if (job) return job;
    const last = jobs.findLast(({ task }) => task === "discover");
    const { id } = last ?? (await post("/jobs/discover", REQUEST));
    refreshJobs();
    return id;
  }, [job]);
  return html`
    <div class="toolbar">
      <${Heading} title="Discover">The marks that recur in your archive, most frequent first.<//>
      <${KindSelect} value=${kind} onChange=${(kind) => amend({ kind })} />
      <${Action} onClick=${() => startJob("discover", REQUEST)}>Group again<//>
    </div>
    <${Loaded} from=${opened}>${(id) => html`
      <${JobState} id=${id}>${(done, reload) => html`
        <${Groups} job=${done} kind=${kind} onNamed=${() => (reload(), onNamed())} />`}
      <//>`}
    <//>`;
}

function Groups({ job: { id, request, result }, kind, onNamed }) {
  const { pages } = useIndex();
  const groups = result.groups.filter((group) => !kind || group.kind === kind);
  const isCut = result.total > result.groups.length;
  return html`
    ${
      pages !== request.pages &&
      html`<${Notice}>These groups are of ${counted(request.pages, "page")}, and the library now has ${pages.toLocaleString("en")}. Group again to bring them up to date.<//>`
    }
    ${!groups.length && html`<${Empty} title="No groups">No ${kind ?? "mark"} ${isCut ? "is in the largest groups" : "was found on two pages or more"}.<//>`}
    <${Items} items=${groups} label="Groups" class="grid wide" step=${60}>${(group) => html`
      <li key=${group.number} class="card tile">
        <${MarkLink} mark=${group.marks[0]} />
        <div class="others">${group.marks.slice(1).map((mark) => html`<${MarkLink} mark=${mark} />`)}</div>
        <div class="foot">
          <span><${Kind} kind=${group.kind} /> on ${counted(group.pages, "page")}</span>
          <a href=${address("/discover", { job: id, group: group.number })}>Show all</a>
        </div>
        <${GroupName} job=${id} group=${group} onNamed=${onNamed} />
      </li>`}
    <//>
    ${isCut && html`<p class="centred muted">The ${result.groups.length} largest of ${counted(result.total, "group")}.</p>`}`;
}

function GroupName({ job, group, onNamed }) {
  const enroll = async (name) => (
    await post(`/jobs/${job}/groups/${group.number}`, { name }), onNamed()
  );
  if (group.name) return html`<${NameLink} name=${group.name} />`;
  return html`<${NameForm} label="Whose is it?" button="Name" onSubmit=${enroll} />`;
}

function Members({ job, number, onNamed }) {
  const [version, setVersion] = useState(0);
  const path = `/jobs/${encodeURIComponent(job)}/groups/${encodeURIComponent(number)}`;
  const group = useLoad(() => get(path, { limit: 1 }), [version]);
  const next = async ({ length }) => (await get(path, { skip: length, limit: MEMBERS })).marks;
  const list = usePaged(next, MEMBERS, [path], version);
  const setMember = async (mark, member) => {
    await change("PUT", `${path}/marks/${mark.id}`, { member });
    setVersion((n) => n + 1);
  };
  const tiles = (label, marks, button, member) => html`
    <ul class="grid" aria-label=${label}>
      ${marks.map(
        (mark) => html`
        <li key=${mark.id} class="card tile">
          <${MarkLink} mark=${mark} />
          <b class="clip">${fileName(mark.path)}</b>
          <div class="foot wrap">
            <span>p. ${mark.page}</span>
            <${Action} class="quiet" onClick=${() => setMember(mark, member)}>${button}<//>
          </div>
        </li>`,
      )}
    </ul>`;
  return html`<${Loaded} from=${group}>${(found) => html`
    <div class="toolbar">
      <${Heading} title="A ${found.kind} on ${counted(found.pages, "page")}">
        <a href=${address("/discover", { job })}>All groups</a>
        ${found.marks.length > 0 && html` · <a href=${address("/search", { mark: found.marks[0].id })}>Search for more like it</a>`}
      <//>
      <${GroupName} job=${job} group=${found} onNamed=${() => (group.reload(), onNamed())} />
    </div>
    <${Loaded} from=${list}>${({ items }) => html`
      ${tiles("Members", items, "Take out", false)}
      <${More} more=${list.more} />`}
    <//>
    ${found.taken_out.length > 0 && html`<h2 class="rule">Taken out</h2>${tiles("Taken out", found.taken_out, "Put back", true)}`}`}
  <//>`;
}
