import { get, namedMarks, post } from "../api.js";
import { useIndex, useLoad, useNames, usePaged } from "../hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { amend } from "../router.js";
import { Answers, decide, said, undo } from "../widgets/answers.js";
import {
  Action,
  Empty,
  Heading,
  Kind,
  Loaded,
  MarkLink,
  More,
  NameLink,
  NamesTabs,
  NoPages,
  counted,
  fileName,
} from "../widgets/basics.js";
import { NameForm, NameOptions } from "../widgets/forms.js";
import { enrolledAs } from "./names.js";

const MARKS = 60;

const isWaiting = ({ name, dismissed, decisions = [] }) =>
  !(name || dismissed || decisions.some(({ verdict }) => verdict === "skipped"));

export function Review({ query }) {
  const answered = query.has("answered");
  const toggle = html`
    <button onClick=${() => amend({ answered: answered ? null : 1 })}>${answered ? "Back to the waiting marks" : "Your answers"}</button>`;
  return html`
    <${Heading} title="Names">The newest marks that get no name. An answer also counts for a mark's copies.<//>
    <${NamesTabs} />
    ${!useIndex().pages ? html`<${NoPages} />` : answered ? html`${toggle}<${Answers} />` : html`<${Queue} toggle=${toggle} />`}`;
}

/** An answer moves no tile. Only the marks on the screen are judged again, so it is always quick. */
function Queue({ toggle }) {
  const names = useNames();
  const next = (items) => get("/review", { before: items.at(-1)?.mark.id, limit: MARKS });
  const list = usePaged(next, MARKS, ["review"]);
  const [judged, setJudged] = useState(new Map());
  const [answers, setAnswers] = useState(0);
  const rounds = useRef(0);
  const items = list.data?.items.map((item) => judged.get(item.mark.id) ?? item);
  const answer = async (work) => {
    await work;
    const round = ++rounds.current;
    const marks = await namedMarks(items.map(({ mark }) => mark.id));
    if (round === rounds.current) setJudged(new Map(marks.map((one) => [one.mark.id, one])));
    setAnswers((n) => n + 1);
  };
  const name = async (mark, text) => {
    if (enrolledAs(names.data ?? (await get("/names")), text))
      return decide(mark.id, "right", text);
    await post("/enroll", { name: text, mark: mark.id, kind: mark.kind });
    names.reload();
  };
  return html`<${Loaded} from=${list}>${({ full }) => html`
    <div class="toolbar">
      <${Total} shown=${items.filter(isWaiting).length} settled=${items.filter((item) => !isWaiting(item)).length} isAll=${!full} answers=${answers} />
      ${toggle}
    </div>
    ${!items.length && html`<${Empty} title="Nothing to review">Every clear mark has a name or an answer.<//>`}
    <ul class="grid wide" aria-label="Marks">
      ${items.map((item) => html`<${Tile} key=${item.mark.id} item=${item} answer=${answer} name=${name} />`)}
    </ul>
    <${More} more=${list.more} />
    <${NameOptions} names=${names} />`}
  <//>`;
}

/** Counting looks at every mark of the index, so an answer only lowers the last count. */
function Total({ shown, settled, isAll, answers }) {
  const total = useLoad(
    async () => !isAll && { count: await get("/review/count"), settled, answers },
    [isAll],
  );
  const waiting = (count) => `${counted(count, "mark")} waiting`;
  if (isAll) return html`<h2 aria-live="polite">${waiting(shown)}</h2>`;
  if (!total.data) return html`<h2>At least ${waiting(shown)}</h2>`;
  const isExact = total.data.answers === answers;
  return html`
    <h2 aria-live="polite">${!isExact && "About "}${waiting(total.data.count - settled + total.data.settled)}</h2>
    ${!isExact && html`<button class="quiet" aria-disabled=${total.loading} onClick=${total.reload}>Count again</button>`}`;
}

function Tile({ item, answer, name }) {
  const { mark, suggestion, decisions = [] } = item;
  const [tile, usedControl] = [useRef(), useRef()];
  const give = (work) => ((usedControl.current = document.activeElement), answer(work));
  const say = (verdict, about) => () => give(decide(mark.id, verdict, about));
  useLayoutEffect(() => {
    const used = usedControl.current;
    usedControl.current = null;
    if (!used || document.activeElement !== document.body) return;
    // That control is gone, so the focus goes on to the next mark that waits. Only a user who was
    // typing gets its field, which would open a phone's keyboard.
    const tiles = [...tile.current.parentElement.children];
    const next = tiles.slice(tiles.indexOf(tile.current)).find((one) => one.querySelector("input"));
    const control = next && used.matches("input") ? "input" : "a";
    (next ?? tile.current).querySelector(control).focus({ preventScroll: true });
  }, [item]);
  return html`
    <li class="card tile ${isWaiting(item) ? "" : "faint"}" ref=${tile}>
      <${MarkLink} mark=${mark} />
      <div class="foot"><span class="clip"><${Kind} kind=${mark.kind} /> ${fileName(mark.path)}</span></div>
      ${item.name && html`<${NameLink} name=${item.name} />`}
      ${
        isWaiting(item) &&
        html`
        ${
          suggestion &&
          html`
          <div class="line">
            <${Action} class="primary clip grow" onClick=${say("right", suggestion)}>Yes, it is ${suggestion}<//>
            <${Action} onClick=${say("wrong", suggestion)}>No<//>
          </div>`
        }
        <${NameForm} label="Whose is it?" button="Name" onSubmit=${(text) => give(name(mark, text))} />
        <div class="line">
          <${Action} class="quiet" onClick=${say("skipped")}>Skip<//>
          <${Action} class="quiet" onClick=${say("not a mark")}>Not a mark<//>
        </div>`
      }
      ${item.dismissed && !decisions.length && html`<div class="foot">A copy of it is not a mark</div>`}
      ${
        decisions.length > 0 &&
        html`
        <div class="foot wrap"><span>${said(decisions)}</span><${Action} class="quiet" onClick=${() => give(undo(mark.id))}>Undo<//></div>`
      }
    </li>`;
}
