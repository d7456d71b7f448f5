// Two faces of one job: does the mark agree with a name's, and is any mark lacking?
import { get, post, useJob, useLoad } from "../api.js";
import { html } from "../preact.js";
import { address, amend, go } from "../router.js";
import {
  Empty,
  Failures,
  Heading,
  JobState,
  Loaded,
  NoNames,
  Picture,
  Select,
  Source,
  Tabs,
  counted,
  fileName,
  useShown,
} from "../widgets.js";

const VERDICTS = {
  altered: "A detail differs by more than wear.",
  unlike: "The signature does not look like the examples.",
  absent: "The mark is not there.",
  alike: "The signature looks like the examples. It may still be copied or forged.",
  consistent: "It differs from an example by no more than wear.",
};
const REQUIREMENTS = [
  ["signature", "A signature"],
  ["stamp", "A stamp"],
  ["signature,stamp", "A signature and a stamp"],
  ["signature,signature", "Two signers"],
  ["logo", "A logo"],
];

const starter = (fields) => async (source) =>
  go(
    address(location.pathname, {
      ...fields,
      job: (await post("/jobs/verify", { ...fields, ...source })).id,
    }),
  );

const Document = ({ job, number, path }) =>
  html`<a class="clip" href="/api/jobs/${job}/documents/${number}/image" target="_blank" title=${path}><b>${fileName(path)}</b></a>`;

function Outcome({ id, children }) {
  return html`<${JobState} job=${useJob(id)} doing="Checking">${({ documents, failures }) => html`
    <${Failures} failures=${failures} />
    <div class="toolbar">
      <h2>${documents.filter(({ ok }) => ok).length} of ${counted(documents.length, "document")} in order</h2>
      <a class="button" href=${location.pathname}>Check others</a>
    </div>
    ${children(documents.map((one, n) => ({ ...one, job: id, number: n + 1 })))}`}<//>`;
}

export function Verify({ query }) {
  const names = useLoad(() => get("/names"), []);
  return html`
    <${Heading} title="Names">Compare the mark on each document with a name's examples.<//>
    <${Tabs} />
    <${Loaded} from=${names}>${(all) => {
      if (!all.length) return html`<${NoNames} />`;
      if (query.has("job"))
        return html`<${Outcome} id=${query.get("job")}>${(checks) => html`<${Verdicts} checks=${checks} />`}<//>`;
      const name = query.get("name") ?? all[0].name;
      return html`
        <div class="toolbar">
          <${Select} label="Expect the mark of" value=${name} onChange=${(name) => amend({ name })}
            options=${all.map(({ name }) => [name, name])} />
        </div>
        <${Source} verb="Verify" onChosen=${starter({ name })} />`;
    }}<//>`;
}

function Verdicts({ checks }) {
  const rank = ({ verdict }) => Object.keys(VERDICTS).indexOf(verdict);
  const [shown, more] = useShown(
    checks.toSorted((a, b) => rank(a) - rank(b)),
    30,
  );
  return html`
    <ul class="rows" aria-label="Verdicts">
      ${shown.map(
        (check) => html`
        <li class="card" key=${check.number}>
          <div class="foot">
            <span class="badge ${check.ok ? "good" : "bad"}">${check.verdict}</span>
            <${Document} ...${check} />
            <span class="muted">${VERDICTS[check.verdict]}</span>
          </div>
          ${
            check.box &&
            html`
            <${Picture} src="/api/jobs/${check.job}/documents/${check.number}/differences" alt="The example, the mark on the page, and their differences" />`
          }
        </li>`,
      )}
    </ul>
    ${more}`;
}

export function Check({ query }) {
  const require = query.getAll("require").join() || "signature";
  return html`
    <${Heading} title="Check">List the documents that are unsigned or unstamped.<//>
    ${
      query.has("job")
        ? html`<${Outcome} id=${query.get("job")}>${(checks) => html`<${Lacking} checks=${checks.filter(({ ok }) => !ok)} />`}<//>`
        : html`
        <div class="toolbar">
          <${Select} label="Each document needs" value=${require} options=${REQUIREMENTS}
            onChange=${(kinds) => amend({ require: kinds.split(",") })} />
        </div>
        <${Source} verb="Check" onChosen=${starter({ require: require.split(",") })} />`
    }`;
}

function Lacking({ checks }) {
  const [shown, more] = useShown(checks, 48);
  if (!checks.length)
    return html`<${Empty} title="Nothing is lacking">Every document has its marks.<//>`;
  return html`
    <ul class="grid pages" aria-label="Lacking">
      ${shown.map(
        (check) => html`
        <li class="card tile" key=${check.number}>
          <span class="crop sheet"><${Picture} src="/api/jobs/${check.job}/documents/${check.number}/image?side=360" /></span>
          <div class="foot"><${Document} ...${check} /></div>
          <div class="foot wrap">
            ${Object.entries(check.missing).map(([kind, n]) => html`<span class="badge bad">lacks ${counted(n, kind)}</span>`)}
          </div>
        </li>`,
      )}
    </ul>
    ${more}`;
}
