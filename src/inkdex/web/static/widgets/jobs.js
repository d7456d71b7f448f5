// A job's progress and controls, and what it left out.
import { change, get, post, unlock } from "../api.js";
import { useIndex, useLoad } from "../hooks.js";
import { html } from "../preact.js";
import { address, go } from "../router.js";
import { Action, Loaded, Notice, Problem, counted, fileName } from "./basics.js";

const RECENT = 3; // jobs that a view lists above its form
const LISTED = 200; // files, of those that were left out
const STATES = {
  waiting: "Waiting for an earlier job",
  running: "Running",
  interrupted: "Interrupted when the server stopped",
  stopped: "Stopped before its end",
  failed: "Failed",
  done: "Done",
};

export const isActive = (job) => ["waiting", "running"].includes(job.state);
export const needsResuming = (job) => ["interrupted", "stopped"].includes(job.state);

/** The name of the view that shows a job. */
export function viewOf({ task, request }) {
  if (task === "verify") return request.name ? "verify" : "check";
  return task === "index" ? "library" : task;
}

export function sourceOf({ folder, uploads, first_uploads: first }) {
  if (!uploads) return folder ?? "the library";
  return first.join(", ") + (uploads > first.length ? ` and ${uploads - first.length} more` : "");
}

function titleOf(job) {
  const verbs = { library: "Add", discover: "Discover in", report: "Report on" };
  const view = viewOf(job);
  return `${verbs[view] ?? view[0].toUpperCase() + view.slice(1)} ${sourceOf(job.request)}`;
}

/** Start a job, and open it. */
export async function startJob(task, fields) {
  const job = await post(`/jobs/${task}`, fields);
  go(address(`/${viewOf(job)}`, { job: job.id }));
}

function Progress({ progress }) {
  if (!progress?.files) return html`<progress aria-label="Progress" />`;
  const { files, files_done: done, pages_done: pages } = progress;
  return html`
    <progress aria-label="Progress" max=${files} value=${done || undefined} />
    <span>${done.toLocaleString("en")} of ${files.toLocaleString("en")}${pages > 0 && `, ${counted(pages, "page")} read`}</span>`;
}

/** With `opens`, the title leads to the job's view. */
export function JobCard({ job, opens }) {
  const { refreshJobs } = useIndex();
  const ask = async (method, path, fields) => {
    await change(method, `/jobs/${job.id}${path}`, fields);
    refreshJobs();
  };
  const remove = async () => {
    if (!confirm("Remove this job, with its uploads and corrections?")) return;
    await ask("DELETE", "", { remove: true });
    if (!opens) go(location.pathname, { replace: true });
  };
  const [label, work] = isActive(job)
    ? ["Stop", () => ask("DELETE", "")]
    : [job.state === "failed" ? "Try again" : "Resume", () => ask("POST", "/resume")];
  const title = titleOf(job);
  const started = new Date(1000 * job.created);
  return html`
    <div class="card job">
      <div class="about">
        <b class="path">${opens ? html`<a href=${address(`/${viewOf(job)}`, { job: job.id })}>${title}</a>` : title}</b>
        <span class="muted">
          <span role="status">${STATES[job.state]}</span> · ${started.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
        </span>
      </div>
      ${job.state === "running" && html`<${Progress} progress=${job.progress} />`}
      ${job.state !== "done" && html`<${Action} onClick=${work}>${label}<//>`}
      ${!isActive(job) && html`<${Action} class="quiet" onClick=${remove}>Remove<//>`}
      <${Problem} error=${job.error} />
    </div>`;
}

export const JobList = ({ jobs, label }) =>
  jobs.length > 0 &&
  html`
    <ul class="rows" aria-label=${label}>
      ${jobs.map((job) => html`<li key=${job.id}><${JobCard} job=${job} opens /></li>`)}
    </ul>`;

/** A view's active jobs, and its last few. */
export function RecentJobs({ view }) {
  const own = useIndex().jobs.filter((job) => viewOf(job) === view);
  const jobs = own.toReversed().filter((job, n) => n < RECENT || isActive(job));
  return html`<${JobList} jobs=${jobs} label="Recent jobs" />`;
}

/** A job's progress, and then the job as `children` draws it, with a way to load it again. */
export function JobState({ id, children }) {
  const { jobs, offline } = useIndex();
  const listed = jobs.find((job) => job.id === id);
  const job = useLoad(() => get(`/jobs/${encodeURIComponent(id)}`), [id, listed?.state, offline]);
  if (listed && listed.state !== "done") return html`<${JobCard} job=${listed} />`;
  if (job.error && !listed) {
    return html`<${Problem} error=${job.error}><a href=${location.pathname}>Start again</a><//>`;
  }
  const done = job.data?.id === id && job.data.state === "done" ? job.data : null;
  return html`<${Loaded} from=${{ ...job, data: done }}>${(found) => children(found, job.reload)}<//>`;
}

const FileList = ({ class: style, summary, total, children }) =>
  total > 0 &&
  html`
    <details class="files ${style}" open=${total <= 5}>
      <summary>${counted(total, "file")} ${summary}</summary>
      <ul>${children}${total > LISTED && html`<li>and ${total - LISTED} more</li>`}</ul>
    </details>`;

/** The files that were not read. `retry` reads a locked one again, once there is a password. */
export function LeftOut({
  failures,
  failed,
  passed_over_files: others,
  passed_over,
  not_indexed,
  retry,
}) {
  const name = (path) => html`<b title=${path}>${fileName(path)}</b>`;
  const open = (path) => async () => (await unlock(`${fileName(path)} is locked.`)) && retry(path);
  return html`
    <${FileList} class="failures" summary="could not be read" total=${failed ?? failures.length}>
      ${failures.slice(0, LISTED).map(
        ({ path, cause, locked }) => html`
        <li>${name(path)}: ${cause}. ${locked && retry && html`<${Action} onClick=${open(path)}>Enter its password<//>`}</li>`,
      )}
    <//>
    <${FileList} class="notice" summary="left out, as no PDF or image" total=${passed_over ?? others.length}>
      ${others.slice(0, LISTED).map((path) => html`<li>${name(path)}</li>`)}
    <//>
    ${not_indexed > 0 && html`<${Notice}>${counted(not_indexed, "file")} left out, as not yet in the library.<//>`}`;
}

export function LeftOutOfJob({ job, ...others }) {
  const { refreshJobs } = useIndex();
  const retry = async () => (await change("POST", `/jobs/${job.id}/resume`), refreshJobs());
  return html`<${LeftOut} ...${job.result} ...${others} retry=${retry} />`;
}
