import { Index, get, post, useJob, useLoad } from "../api.js";
import { html, useContext, useState } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Empty,
  Heading,
  JobState,
  KINDS,
  Kind,
  LineForm,
  Loaded,
  MarkLink,
  NoPages,
  Select,
  Suggestions,
  counted,
  useShown,
} from "../widgets.js";

let latest = {}; // the last job, which holds while the index has as many pages and names

export function Discover({ query }) {
  const { pages } = useContext(Index);
  const names = useLoad(() => get("/names"), []);
  const started = useLoad(async () => {
    const [jobs, state] = [await get("/jobs"), JSON.stringify([pages, await get("/names")])];
    const holds =
      latest.state === state &&
      jobs.some((job) => job.id === latest.id && !["failed", "stopped"].includes(job.state));
    if (pages && !holds)
      latest = { state, id: (await post("/jobs/discover", { min_pages: 2 })).id };
    return latest;
  }, [pages]);
  const job = useJob(started.data?.id);
  const kind = query.get("kind");
  if (!pages) return html`<${NoPages} />`;
  return html`
    <div class="toolbar">
      <${Heading} title="Discover">The marks that recur in your archive, most frequent first.<//>
      <${Select} label="Kind" value=${kind} onChange=${(kind) => amend({ kind })}
        options=${[["", "Any"], ...KINDS.map((kind) => [kind, kind])]} />
    </div>
    <${Suggestions} id="names" values=${names.data?.map(({ name }) => name) ?? []} />
    <${Loaded} from=${started}>${({ id }) => html`
      <${JobState} job=${job} doing="Grouping the marks">${({ groups, total }) => html`
        <${Groups} job=${id} groups=${groups.filter((group) => !kind || group.kind === kind)} onNamed=${names.reload} />
        ${total > groups.length && html`<p class="centred muted">The ${groups.length} largest of ${counted(total, "group")}.</p>`}`}
      <//>`}
    <//>`;
}

function Groups({ groups, ...shared }) {
  const [shown, more] = useShown(groups, 60);
  if (!groups.length)
    return html`<${Empty} title="Nothing recurs">No such mark is on two pages or more.<//>`;
  return html`
    <ul class="grid wide" aria-label="Groups">
      ${shown.map((group) => html`<${Group} key=${group.number} group=${group} ...${shared} />`)}
    </ul>
    ${more}`;
}

function Group({ group, job, onNamed }) {
  const [name, setName] = useState(group.name);
  const [typical, ...others] = group.marks;
  const enroll = async (name) => {
    setName((await post(`/jobs/${job}/groups/${group.number}`, { name })).name);
    onNamed();
  };
  return html`
    <li class="card tile group">
      <${MarkLink} mark=${typical} />
      <div class="others">${others.map((mark) => html`<${MarkLink} mark=${mark} />`)}</div>
      <div class="foot">
        <span><${Kind} kind=${group.kind} /> on ${counted(group.pages, "page")}</span>
        <a href=${address("/search", { mark: typical.id })}>Show all</a>
      </div>
      ${
        name
          ? html`<a class="named clip" href=${address("/names", { name })}>${name}</a>`
          : html`<${LineForm} label="Whose is it?" button="Name" list="names" onSubmit=${enroll} />`
      }
    </li>`;
}
