// Two faces of one job: does the mark agree with a name's, and is any mark lacking?
import { download, nameLink, pageImage, pageLink } from "../api.js";
import { useNames } from "../hooks.js";
import { html } from "../preact.js";
import { address, amend } from "../router.js";
import {
  Action,
  Certificate,
  Empty,
  Heading,
  Items,
  Kind,
  Loaded,
  NamesTabs,
  NoNames,
  Picture,
  counted,
  fileName,
} from "../widgets/basics.js";
import { Source } from "../widgets/files.js";
import { Select } from "../widgets/forms.js";
import { JobState, LeftOutOfJob, RecentJobs, sourceOf, startJob } from "../widgets/jobs.js";

const VERDICTS = {
  altered: "A detail differs by more than wear.",
  unlike: "The signature does not look like the examples.",
  absent: "The mark is not there.",
  alike: "The signature looks like the examples. It may still be copied or forged.",
  consistent: "It differs from an example by no more than wear.",
};
const REQUIREMENTS = {
  signature: "A signature",
  stamp: "A stamp",
  "signature,stamp": "A signature and a stamp",
  "signature,signature": "Two signers",
  logo: "A logo",
};

/** `asked` says what was checked, and `children` draws the checks. Unread files are not in order. */
function Outcome({ job, asked, again, children }) {
  const { documents, failures, passed_over_files: others, not_indexed } = job.result;
  const total = documents.length + failures.length + others.length + not_indexed;
  const checks = documents.map((one, n) => ({ ...one, job: job.id, document: n + 1 }));
  return html`
    <div class="toolbar">
      <div>
        <h2>${total ? `${checks.filter(({ ok }) => ok).length} of ${counted(total, "file")} in order` : "No files"}</h2>
        <p class="muted path">${asked} · ${sourceOf(job.request)}</p>
      </div>
      <${Action} onClick=${() => download(`/jobs/${job.id}/checks.csv`, {}, "checks.csv")}>Export CSV<//>
      <a class="button" href=${address(location.pathname, again)}>Check others</a>
    </div>
    <${LeftOutOfJob} job=${job} />
    ${checks.length ? children(checks) : html`<${Empty} title="Nothing was checked">There was no document that could be read.<//>`}`;
}

export function Verify({ query }) {
  const outcome = (job) => {
    const { name } = job.result;
    const asked = html`Expected the mark of ${name ? html`<a href=${nameLink(name)}>${name}</a>` : job.request.name}`;
    return html`<${Outcome} job=${job} asked=${asked} again=${{ name }}>${(checks) => html`<${Verdicts} checks=${checks} />`}<//>`;
  };
  return html`
    <${Heading} title="Names">Compare the mark on each document with a name's examples.<//>
    <${NamesTabs} />
    ${query.has("job") ? html`<${JobState} id=${query.get("job")}>${outcome}<//>` : html`<${VerifyForm} query=${query} />`}`;
}

const VerifyForm = ({ query }) => html`
  <${RecentJobs} view="verify" />
  <${Loaded} from=${useNames()}>${(all) => {
    if (!all.length) return html`<${NoNames} />`;
    const { name } = all.find(({ name }) => name === query.get("name")) ?? all[0];
    return html`
      <div class="toolbar">
        <${Select} label="Expect the mark of" value=${name} onChange=${(name) => amend({ name })}
          options=${all.map(({ name }) => [name, name])} />
      </div>
      <${Source} verb="Verify" onChosen=${(source) => startJob("verify", { ...source, name })} />`;
  }}<//>`;

function Verdicts({ checks }) {
  const kinds = ({ verdicts }) => Object.entries(verdicts);
  const rank = ({ verdict }) => Object.keys(VERDICTS).indexOf(verdict);
  return html`
    <${Items} items=${checks.toSorted((a, b) => rank(a) - rank(b))} label="Verdicts" class="rows" step=${30}>${(
      check,
    ) => html`
      <li class="card" key=${check.document}>
        <div class="foot">
          <span class="badge ${check.ok ? "good" : "bad"}">${check.verdict}</span>
          <a class="clip" href=${pageLink(check)} title=${check.path}><b>${fileName(check.path)}</b>${check.page && `, page ${check.page}`}</a>
          <span class="muted">${VERDICTS[check.verdict]}</span>
          ${kinds(check).length > 1 && kinds(check).map(([kind, verdict]) => html`<span><${Kind} kind=${kind} />: ${verdict}</span>`)}
        </div>
        ${
          check.box &&
          html`<${Picture} src="/api/jobs/${check.job}/documents/${check.document}/differences" alt="The example, the mark on the page, and their differences" />`
        }
      </li>`}
    <//>`;
}

export function Check({ query }) {
  const require = query.getAll("require").join() || "signature";
  const outcome = (job) => {
    const { require } = job.request;
    const asked = `Needed: ${(REQUIREMENTS[require] ?? require.join(", ")).toLowerCase()}`;
    return html`<${Outcome} job=${job} asked=${asked} again=${{ require }}>${(checks) => html`
      <${Checks} label="Lacking" checks=${checks.filter(({ ok }) => !ok)} />
      <${Checks} label="In order" checks=${checks.filter(({ ok }) => ok)} />`}<//>`;
  };
  return html`
    <${Heading} title="Check">Which documents are signed and stamped, and on what evidence.<//>
    ${
      query.has("job")
        ? html`<${JobState} id=${query.get("job")}>${outcome}<//>`
        : html`
        <${RecentJobs} view="check" />
        <div class="toolbar">
          <${Select} label="Each document needs" value=${require} options=${Object.entries(REQUIREMENTS)}
            onChange=${(kinds) => amend({ require: kinds.split(",") })} />
        </div>
        <${Source} verb="Check" onChosen=${(source) => startJob("verify", { ...source, require: require.split(",") })} />`
    }`;
}

const Checks = ({ label, checks }) =>
  checks.length > 0 &&
  html`
    <h3 class="rule">${label} <span class="muted">${checks.length}</span></h3>
    <${Items} items=${checks} label=${label} class="grid pages" step=${48}>${({
      job,
      document,
      path,
      missing,
      evidence,
      certificates,
    }) => html`
      <li class="card tile" key=${document}>
        <a href=${pageLink({ job, document })} title=${path}>
          <span class="crop sheet"><${Picture} src=${pageImage({ job, document }, { side: 360 })} /></span>
          <b class="clip">${fileName(path)}</b>
        </a>
        ${Object.entries(missing).map(([kind, n]) => html`<p class="foot"><span class="badge bad">lacks ${counted(n, kind)}</span></p>`)}
        ${evidence.map((one) => html`<${Evidence} ...${{ ...one, job, document }} />`)}
        ${certificates.map((field) => html`<${Certificate} ...${field} />`)}
      </li>`}
    <//>`;

const Evidence = (one) => html`
  <a class="evidence" href=${pageLink(one)}>
    ${one.box && html`<span class="crop"><${Picture} src=${pageImage(one, { box: one.box.join(), side: 300 })} /></span>`}
    ${one.how === "ink" ? one.kind : "digital signature"} on page ${one.page}
  </a>`;
