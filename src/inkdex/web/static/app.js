// The frame around the views.
import { Index, get, useLoad } from "./api.js";
import { html, render, useEffect, useRef } from "./preact.js";
import { useLocation } from "./router.js";
import { Check, Verify } from "./views/checks.js";
import { Discover } from "./views/discover.js";
import { Docs } from "./views/docs.js";
import { Library } from "./views/library.js";
import { Names } from "./views/names.js";
import { Page } from "./views/page.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { Sort } from "./views/sort.js";
import { Loaded, counted } from "./widgets.js";

const MENU = ["Search", "Library", "Discover", "Names", "Sort", "Check"];
// For the first part of a path: its view, and the menu entry that it belongs to.
const VIEWS = {
  search: [Search, "Search"],
  library: [Library, "Library"],
  files: [Page, "Library"],
  discover: [Discover, "Discover"],
  names: [Names, "Names"],
  review: [Review, "Names"],
  verify: [Verify, "Names"],
  sort: [Sort, "Sort"],
  check: [Check, "Check"],
  docs: [Docs, "API"],
};

function App() {
  const { pathname, searchParams } = useLocation();
  const status = useLoad(() => get("/status"), []);
  const [, first, ...rest] = pathname.split("/");
  const [View, section] = VIEWS[first || (status.data?.pages === 0 ? "library" : "search")];
  const main = useRef();
  useEffect(() => {
    document.title = `${section} · inkdex`;
    main.current.focus({ preventScroll: true });
  }, [section, first]);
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
      <a class="api" href="/docs" target="_blank">API</a>
    </header>
    <main ref=${main} tabindex="-1">
      <${Loaded} from=${status}>${(index) => html`
        <${Index.Provider} value=${{ ...index, refresh: status.reload }}>
          <${View} query=${searchParams} rest=${rest} />
        <//>`}
      <//>
    </main>`;
}

render(html`<${App} />`, document.body);
