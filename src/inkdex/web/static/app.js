// The frame around the views.
import { get } from "./api.js";
import { Index, useLoad } from "./hooks.js";
import { html, render, useEffect, useRef } from "./preact.js";
import { useLocation } from "./router.js";
import { Check, Verify } from "./views/checks.js";
import { Discover } from "./views/discover.js";
import { Docs } from "./views/docs.js";
import { Jobs } from "./views/jobs.js";
import { Library } from "./views/library.js";
import { Names } from "./views/names.js";
import { Page } from "./views/page.js";
import { Report } from "./views/report.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { Sort } from "./views/sort.js";
import { Loaded, Problem, counted } from "./widgets/basics.js";
import { isActive, needsResuming } from "./widgets/jobs.js";

const MENU = ["Search", "Library", "Discover", "Names", "Sort", "Check"];
// For the first part of a path: its view, and the menu entry that it belongs to.
const VIEWS = {
  search: [Search, "Search"],
  library: [Library, "Library"],
  report: [Report, "Library"],
  discover: [Discover, "Discover"],
  names: [Names, "Names"],
  review: [Review, "Names"],
  verify: [Verify, "Names"],
  sort: [Sort, "Sort"],
  check: [Check, "Check"],
  jobs: [Jobs, "Jobs"],
  docs: [Docs, "API"],
};
const POLL_MS = { active: 400, idle: 5000 };
const STATUS_MS = 4000; // between looks at an index that is growing

/** Polls for ever, also after a failure. */
function useJobs(entry) {
  const jobs = useLoad(() => get("/jobs"), [entry]);
  useEffect(() => {
    if (jobs.loading) return;
    const soon = jobs.error || jobs.data.some(isActive);
    const timer = setTimeout(jobs.reload, soon ? POLL_MS.active : POLL_MS.idle);
    return () => clearTimeout(timer);
  }, [jobs.asked, jobs.loading]);
  return jobs;
}

/** The status, loaded again with each view, and while and after a job indexes. */
function useStatus(entry, jobs) {
  const indexing = (jobs.data ?? []).filter((job) => job.task === "index");
  const tick = indexing.some(isActive) && Math.floor(Date.now() / STATUS_MS);
  const states = indexing.map(({ id, state }) => id + state);
  return useLoad(() => get("/status"), [entry, states, tick, Boolean(jobs.error)]);
}

function JobsLink({ jobs = [], current }) {
  const [active, interrupted] = [isActive, needsResuming].map((is) => jobs.filter(is).length);
  return html`
    <a class="side" href="/jobs" aria-current=${current ? "page" : null}>
      Jobs${active > 0 && html` <span class="badge">${active} running</span>`}
      ${!active && interrupted > 0 && html` <span class="badge bad">${interrupted} unfinished</span>`}
    </a>`;
}

function App() {
  const [{ pathname, searchParams }, entry] = useLocation();
  const jobs = useJobs(entry);
  const status = useStatus(entry, jobs);
  const start = useRef({});
  const [, first, ...rest] = pathname.split("/");
  // The start page must not turn into Search when its first pages arrive.
  if (status.data) start.current[entry] ??= status.data.pages ? "search" : "library";
  const [View, section] = rest.includes("pages")
    ? [Page, "Page"]
    : VIEWS[first || (start.current[entry] ?? "search")];
  const main = useRef();
  useEffect(() => void (document.title = `${section} · inkdex`), [section]);
  useEffect(() => main.current.focus({ preventScroll: true }), [entry]);
  const index = {
    ...status.data,
    refresh: status.reload,
    jobs: jobs.data,
    refreshJobs: jobs.reload,
    offline: Boolean(jobs.error),
  };
  return html`
    <header class="bar">
      <a class="brand" href="/"><img src="/static/icon.svg" alt="" /> inkdex</a>
      <nav aria-label="Main">
        ${MENU.map(
          (name) => html`
          <a href="/${name.toLowerCase()}" aria-current=${name === section ? "page" : null}>${name}</a>`,
        )}
      </nav>
      <span class="tally">${status.data && counted(status.data.pages, "page")}</span>
      <${JobsLink} jobs=${jobs.data} current=${section === "Jobs"} />
      <a class="side api" href="/docs" target="_blank">API</a>
    </header>
    <main ref=${main} tabindex="-1">
      ${
        status.data && jobs.data
          ? html`
          <${Problem} error=${jobs.error} />
          <${Index.Provider} value=${index}><${View} key=${entry} query=${searchParams} /><//>`
          : html`<${Loaded} from=${{ ...status, data: null }} />`
      }
    </main>`;
}

render(html`<${App} />`, document.body);
