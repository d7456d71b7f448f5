import { Index, get, post, useAction, useLoad, usePaged } from "../api.js";
import { html, useContext, useState } from "../preact.js";
import {
  Empty,
  Heading,
  Kind,
  LineForm,
  Loaded,
  MarkLink,
  More,
  NoPages,
  Problem,
  Suggestions,
  Tabs,
  fileName,
} from "../widgets.js";

const MARKS = 60;

export function Review() {
  const { pages } = useContext(Index);
  const [taught, setTaught] = useState(0);
  const list = usePaged((last) => get("/review", { before: last?.mark.id, limit: MARKS }), MARKS, [
    taught,
  ]);
  const names = useLoad(() => get("/names"), [taught]);
  const teach = async (mark, name) => {
    await post("/enroll", { name, mark: mark.id, kind: mark.kind });
    setTaught(taught + 1);
  };
  const section = (title, items) =>
    items.length > 0 &&
    html`
      <h2 class="rule">${title}</h2>
      <ul class="grid wide" aria-label=${title}>
        ${items.map((item) => html`<${Unnamed} key=${item.mark.id} ...${item} teach=${teach} />`)}
      </ul>`;
  return html`
    <${Heading} title="Names">The newest marks that get no name. Naming one also names its copies.<//>
    <${Tabs} />
    <${Suggestions} id="names" values=${names.data?.map(({ name }) => name) ?? []} />
    ${
      !pages
        ? html`<${NoPages} />`
        : html`<${Loaded} from=${list}>${({ items }) => html`
      ${!items.length && html`<${Empty} title="Nothing to review">Every clear mark has a name.<//>`}
      ${section(
        "Doubtful",
        items.filter((item) => item.suggestion),
      )}
      ${section(
        "Unknown",
        items.filter((item) => !item.suggestion),
      )}
      <${More} list=${list} />`}<//>`
    }`;
}

function Unnamed({ mark, suggestion, teach }) {
  const action = useAction();
  return html`
    <li class="card tile">
      <${MarkLink} mark=${mark} />
      <div class="foot"><span class="clip"><${Kind} kind=${mark.kind} /> ${fileName(mark.path)}</span></div>
      ${
        suggestion &&
        html`
        <button class="primary clip suggestion" disabled=${action.busy} onClick=${action.run(() => teach(mark, suggestion))}>
          Yes, it is ${suggestion}
        </button>`
      }
      <${Problem} error=${action.error} />
      <${LineForm} label=${suggestion ? "Another name" : "Whose is it?"} button="Name" list="names" onSubmit=${(name) => teach(mark, name)} />
    </li>`;
}
