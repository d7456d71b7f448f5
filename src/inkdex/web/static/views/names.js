import { change, get, post, useAction, useLoad } from "../api.js";
import { html, useState } from "../preact.js";
import { address, go } from "../router.js";
import {
  Choose,
  DropZone,
  Empty,
  Heading,
  Kind,
  LineForm,
  Loaded,
  Picture,
  Problem,
  Tabs,
  counted,
  useShown,
} from "../widgets.js";

export function Names({ query }) {
  const names = useLoad(() => get("/names"), [query.get("name")]);
  const show = (name) => (go(address("/names", { name })), names.reload());
  return html`
    <${Heading} title="Names">One example teaches a name. Signatures vary, so give three or more.<//>
    <${Tabs} />
    <${Loaded} from=${names}>${(all) => {
      const chosen = all.find(({ name }) => name === query.get("name"));
      return html`
        <div class="split">
          <${List} names=${all} chosen=${chosen} />
          ${
            chosen
              ? html`<${Examples} key=${chosen.name} enrolled=${chosen} show=${show} />`
              : html`<${NewName} first=${!all.length} show=${show} />`
          }
        </div>`;
    }}<//>`;
}

function List({ names, chosen }) {
  const [filter, setFilter] = useState("");
  const [shown, more] = useShown(
    names.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase())),
  );
  return html`
    <nav class="card menu" aria-label="Enrolled names">
      <a href="/names" aria-current=${chosen ? null : "page"}><b>+ New name</b></a>
      ${
        names.length > 12 &&
        html`
        <input type="search" aria-label="Filter the names" placeholder="Filter" onInput=${(event) => setFilter(event.target.value)} />`
      }
      ${shown.map(
        ({ name, examples }) => html`
        <a key=${name} href=${address("/names", { name })} aria-current=${name === chosen?.name ? "page" : null}>
          <span class="clip">${name}</span><span class="muted">${examples}</span>
        </a>`,
      )}
      ${more}
    </nav>`;
}

function NewName({ first, show }) {
  const [examples, setExamples] = useState([]);
  const enroll = async (name) => show((await post("/enroll", { name, examples })).name);
  return html`
    <section>
      <${DropZone} onFiles=${setExamples}>
        <h2>${first ? "Teach the first name" : "Teach another name"}</h2>
        <p>Drop or paste a crop of its mark, or name a group in <a href="/discover">Discover</a>.</p>
        <p><${Choose} multiple primary=${!examples.length} onFiles=${setExamples}>Choose examples<//></p>
        ${
          examples.length > 0 &&
          html`
          <p class="muted">${examples.map((file) => file.name).join(", ")}</p>
          <${LineForm} primary label="Name" button="Save" onSubmit=${enroll} />`
        }
      <//>
    </section>`;
}

function Examples({ enrolled: { name, examples: count }, show }) {
  const examples = useLoad(() => get("/examples", { name }), [count]);
  const rivals = useLoad(() => get("/names/rivals", { name }), [count]);
  const action = useAction();
  const then = (work, next) => action.run(async (...given) => (await work(...given), show(next)));
  const add = then((files) => post("/enroll", { name, examples: files }), name);
  const forget = then(() => change("DELETE", "/names", { name }));
  const rename = async (to) => (
    await change("PATCH", "/names", { name, to }),
    show(to.normalize())
  );
  const remove = (id) => {
    if (count > 1 || confirm(`This is the last example of ${name}. Remove it?`)) {
      then(() => change("DELETE", `/examples/${id}`), name)();
    }
  };
  return html`
    <section>
      <header class="toolbar">
        <h2 class="clip">${name}</h2>
        <${LineForm} label="New name" button="Rename" onSubmit=${rename} />
        <button class="danger" onClick=${() => confirm(`Forget ${name} and ${counted(count, "example")}?`) && forget()}>Forget</button>
      </header>
      <${Problem} error=${action.error} />
      ${rivals.data?.map(
        (into) => html`
        <p class="notice" role="status" key=${into}>
          ${into} has the same mark, so that mark gets neither name.${" "}
          <button onClick=${then(() => change("POST", "/names/merge", { name, into }), into)}>Merge into ${into}</button>
        </p>`,
      )}
      <${Loaded} from=${examples}>${(all) => html`
        ${!all.length && html`<${Empty} title="No examples">This name is known only by its print.<//>`}
        <ul class="grid" aria-label="Examples">
          ${all.map(
            ({ id, kind }) => html`
            <li class="card tile" key=${id}>
              <span class="crop"><${Picture} src="/api/examples/${id}/picture" alt="An example" /></span>
              <div class="foot"><${Kind} kind=${kind} /><button class="quiet" onClick=${() => remove(id)}>Remove</button></div>
            </li>`,
          )}
        </ul>`}
      <//>
      <${DropZone} onFiles=${add}>
        <p>Drop or paste more examples, or <${Choose} multiple onFiles=${add}>Add examples<//></p>
      <//>
    </section>`;
}
