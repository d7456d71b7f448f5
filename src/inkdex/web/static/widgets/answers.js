// The decisions that the user has stored, each of which can be undone.
import { change, get, namedMarks } from "../api.js";
import { useLoad, usePaged } from "../hooks.js";
import { html } from "../preact.js";
import { Action, Loaded, MarkLink, More } from "./basics.js";

const MARKS = 48;
const SAID = { right: "Is", wrong: "Is not", skipped: "Skipped", "not a mark": "Not a mark" };

export const said = (decisions) =>
  decisions.map(({ verdict, name }) => `${SAID[verdict]} ${name ?? ""}`.trim()).join(". ");

export const decide = (mark, verdict, name) =>
  change("PUT", `/marks/${mark}/decisions`, { verdict, name });

export const undo = (mark) => change("DELETE", `/marks/${mark}/decisions`);

/** All of them, or those on one name, newest first. A new `version` loads them again. */
export function Answers({ name, version, onUndo }) {
  const all = useLoad(() => get("/decisions"), [version]);
  const own = all.data?.filter((decision) => !name || decision.name === name) ?? [];
  const ids = [...new Set(own.map((decision) => decision.mark))].reverse();
  const next = async ({ length }) =>
    ids.length ? namedMarks(ids.slice(length, length + MARKS)) : [];
  const list = usePaged(next, MARKS, ["answers"], ids);
  if (!ids.length) return name || !all.data ? null : html`<p class="empty">No answers yet.</p>`;
  return html`
    <h2 class="rule">Your answers</h2>
    <${Loaded} from=${list}>${({ items }) => html`
      <ul class="grid" aria-label="Your answers">
        ${items.map(
          ({ mark, decisions }) => html`
          <li class="card tile" key=${mark.id}>
            <${MarkLink} mark=${mark} />
            <div class="foot wrap">
              <span>${said(decisions)}</span>
              <${Action} class="quiet" onClick=${async () => (await undo(mark.id), all.reload(), onUndo?.())}>Undo<//>
            </div>
          </li>`,
        )}
      </ul>
      <${More} more=${list.more} />`}
    <//>`;
}
