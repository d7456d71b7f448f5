import { useIndex } from "../hooks.js";
import { html } from "../preact.js";
import { Empty, Heading, Items } from "../widgets/basics.js";
import { JobCard } from "../widgets/jobs.js";

export function Jobs() {
  const jobs = useIndex().jobs.toReversed();
  return html`
    <${Heading} title="Jobs">They run on the server, and stay until you remove them.<//>
    ${!jobs.length && html`<${Empty} title="No jobs yet">Adding, sorting and checking documents are jobs.<//>`}
    <${Items} items=${jobs} label="Jobs" class="rows" step=${50}>
      ${(job) => html`<li key=${job.id}><${JobCard} job=${job} opens /></li>`}
    <//>`;
}
