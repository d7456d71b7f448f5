import { change, get, nameLink, pageImage, pageLink, post } from "../api.js";
import { useIndex, useLoad, useNames } from "../hooks.js";
import { html, useState } from "../preact.js";
import { address, amend, go, useKept } from "../router.js";
import { Answers, decide } from "../widgets/answers.js";
import {
  Action,
  Heading,
  Items,
  Kind,
  Loaded,
  NamesTabs,
  Notice,
  Picture,
  Problem,
  counted,
} from "../widgets/basics.js";
import { Choose, DropZone, useUpload } from "../widgets/files.js";
import { NameForm, NameOptions } from "../widgets/forms.js";
import { Exports, Hits, Verdict } from "../widgets/hits.js";

const FEW_NAMES = 12; // that need no filter

/** Names that differ only in case or spacing are one. */
const folded = (name) => name.normalize().toLowerCase().split(/\s+/).join(" ").trim();
export const enrolledAs = (names, name) => names.find((one) => folded(one.name) === folded(name));

export function Names({ query }) {
  const names = useNames(query.get("name"));
  const wanted = query.get("name");
  return html`
    <${Heading} title="Names">One document or one crop teaches a name. Signatures vary, so give three or more.<//>
    <${NamesTabs} />
    <${Loaded} from=${names}>${(all) => {
      const chosen = wanted && enrolledAs(all, wanted);
      return html`
        <div class="split names ${chosen ? "chosen" : ""}">
          <${List} names=${all} chosen=${chosen} />
          ${
            chosen
              ? html`<${Name} key=${chosen.name} enrolled=${chosen} names=${all} onChange=${names.reload} />`
              : html`
              <section>
                <${Problem} error=${wanted && !names.loading && `There is no name ${wanted}. It may have been renamed or forgotten.`} />
                <${Teach} title=${all.length ? "Teach another name" : "Teach the first name"} onTaught=${(name) => go(nameLink(name))} />
              </section>`
          }
        </div>`;
    }}<//>
    <${NameOptions} names=${names} />`;
}

function List({ names, chosen }) {
  const [filter, setFilter] = useKept("filter", "");
  return html`
    <nav class="card menu" aria-label="Enrolled names">
      <a href="/names" aria-current=${chosen ? null : "page"}><b>+ New name</b></a>
      ${
        names.length > FEW_NAMES &&
        html`<input type="search" aria-label="Filter the names" placeholder="Filter" value=${filter} onInput=${({ target }) => setFilter(target.value)} />`
      }
      <${Items} items=${names.filter(({ name }) => folded(name).includes(folded(filter)))} label="Names" class="plain">
        ${({ name }) => html`
          <li key=${name}><a class="clip" href=${nameLink(name)} aria-current=${name === chosen?.name ? "page" : null}>${name}</a></li>`}
      <//>
    </nav>`;
}

/** Takes examples for `name`, or asks for the name. One that teaches nothing stays, with the cause. */
function Teach({ name, title, onTaught }) {
  const [waiting, setWaiting] = useKept("examples", []);
  const teach = async (to, uploads) => {
    const refused = [];
    let taught;
    for (const one of uploads) {
      await post("/enroll", { name: to, upload: one.upload }).then(
        (enrolled) => (taught = enrolled.name),
        (error) => refused.push({ ...one, to, problem: error.message }),
      );
    }
    setWaiting(refused);
    if (taught && (name || !refused.length)) onTaught(taught);
  };
  const [onFiles, uploading] = useUpload(async (files) => {
    const [uploads, faults] = [[], []];
    for (const file of files) {
      await post("/uploads", { file }).then(uploads.push.bind(uploads), faults.push.bind(faults));
    }
    await (name ? teach(name, uploads) : setWaiting([...waiting, ...uploads]));
    if (faults.length) throw new Error(faults.map(({ message }) => message).join(" "));
  });
  return html`
    <${DropZone} onFiles=${onFiles}>
      ${title && html`<h2>${title}</h2>`}
      <p>Drop or paste a whole document, whose first page teaches its sender, or a crop of a mark.</p>
      <p><${Choose} multiple primary=${!name && !waiting.length} onFiles=${onFiles}>${name ? "Add examples" : "Choose examples"}<//></p>
      ${uploading}
      ${!name && waiting.length > 0 && html`<${NameForm} primary label="Name" button="Save" onSubmit=${(to) => teach(to, waiting)} />`}
    <//>
    <ul class="grid" aria-label="Uploads">
      ${waiting.map(
        ({ upload, path, pages, to, problem }) => html`
        <li class="card tile" key=${upload}>
          <span class="crop"><${Picture} src=${pageImage({ upload }, { side: 360 })} /></span>
          <b class="clip">${path}</b>
          <${Problem} error=${problem} />
          <div class="foot wrap">
            <a href=${pageLink({ upload }, { teach: to })}>Choose a mark on ${pages > 1 ? `its ${pages} pages` : "the page"}</a>
            <button class="quiet" onClick=${() => setWaiting(waiting.filter((one) => one.upload !== upload))}>Discard</button>
          </div>
        </li>`,
      )}
    </ul>`;
}

function Name({ enrolled, names, onChange }) {
  const { name } = enrolled;
  const [version, setVersion] = useState(0);
  const changed = () => (setVersion((n) => n + 1), onChange());
  const rivals = useLoad(() => get("/names/rivals", { name }), [version]);
  const merge = async (into) => {
    await change("POST", "/names/merge", { name, into });
    amend({ name: into });
  };
  const rename = async (to) => {
    const other = enrolledAs(names, to)?.name;
    if (other && other !== name) {
      return confirm(`${other} exists. Merge ${name} into it?`) && merge(other);
    }
    await change("PATCH", "/names", { name, to });
    amend({ name: to });
  };
  const forget = async () => {
    if (!confirm(`Forget ${name}, with its examples and your answers on it?`)) return;
    await change("DELETE", "/names", { name });
    amend({ name: null });
  };
  return html`
    <section>
      <p class="phone-only"><a href="/names">‹ All names</a></p>
      <header class="toolbar">
        <h2 class="clip">${name}</h2>
        <${NameForm} label="New name, or one to merge into" placeholder="New or other name" button="Rename or merge" onSubmit=${rename} />
        <a class="button" href=${address("/verify", { name })}>Verify</a>
        <${Action} class="danger" onClick=${forget}>Forget<//>
      </header>
      ${rivals.data?.map(
        (into) => html`
        <${Notice} key=${into}>
          ${into} has the same mark, so that mark gets neither name.${" "}
          <${Action} onClick=${() => merge(into)}>Merge into ${into}<//>
        <//>`,
      )}
      <${Examples} enrolled=${enrolled} version=${version} onChange=${changed} />
      <${Teach} name=${name} onTaught=${changed} />
      ${useIndex().pages > 0 && html`<${Documents} name=${name} version=${version} onChange=${changed} />`}
      <${Answers} name=${name} version=${version} onUndo=${changed} />
    </section>`;
}

function Examples({ enrolled: { name, printed }, version, onChange }) {
  const lists = ["/examples", "/example-documents"];
  const examples = useLoad(() => Promise.all(lists.map((list) => get(list, { name }))), [version]);
  return html`<${Loaded} from=${examples}>${([marks, documents]) => {
    const isLast =
      !printed && marks.filter((mark) => !mark.document).length + documents.length === 1;
    const remove = (path, isOwn) => {
      const press = async () => {
        const forgets = isLast && isOwn;
        if (forgets && !confirm(`This is the last example of ${name}. Forget the name with it?`))
          return;
        await change("DELETE", path);
        forgets ? amend({ name: null }) : onChange();
      };
      return html`<${Action} class="quiet" onClick=${press}>Remove<//>`;
    };
    return html`
      ${printed && html`<p class="muted">Printed as “${printed}”.</p>`}
      <ul class="grid" aria-label="Examples">
        ${marks.map(
          ({ id, kind, document }) => html`
          <li class="card tile" key="mark ${id}">
            <span class="crop"><${Picture} src="/api/examples/${id}/picture" alt="An example" /></span>
            <div class="foot wrap"><${Kind} kind=${kind} />${remove(`/examples/${id}`, !document)}</div>
          </li>`,
        )}
        ${documents.map(
          ({ id, cues }) => html`
          <li class="card tile" key="document ${id}">
            <details class="why">
              <summary>${counted(cues.length, "cue")} in its print</summary>
              ${cues.map((cue) => html`<p>${cue}</p>`)}
            </details>
            <div class="foot wrap"><span>A whole document</span>${remove(`/example-documents/${id}`, true)}</div>
          </li>`,
        )}
      </ul>`;
  }}<//>`;
}

function Documents({ name, version, onChange }) {
  const found = useLoad(() => post("/search", { name }), [version]);
  const controls = (hit) => html`
    <${Verdict} hit=${hit} verdict="wrong" title="Not ${name}" onClick=${async () => (await decide(hit.mark, "wrong", name), onChange())} />`;
  return html`<${Loaded} from=${found} saying="Finding its documents…">${(hits) => html`
    <div class="toolbar">
      <h2>Its marks are in ${counted(new Set(hits.map((hit) => hit.file)).size, "document")}</h2>
      <a class="button" href=${address("/search", { name })}>Filter</a>
      <${Exports} fields=${() => ({ name })} />
    </div>
    <${Hits} hits=${hits} label="Documents" controls=${controls} />`}
  <//>`;
}
