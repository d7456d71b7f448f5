// A page of an indexed file, of an upload, or of a job's document.
import {
  call,
  download,
  getPage,
  markPicture,
  nameLink,
  namedMarks,
  pageImage,
  pageLink,
  post,
} from "../api.js";
import { useAction, useLoad } from "../hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { address, go, useKept } from "../router.js";
import {
  Action,
  Kind,
  Loaded,
  Loading,
  NameLink,
  Notice,
  Picture,
  Problem,
  fileName,
} from "../widgets/basics.js";
import { LineForm } from "../widgets/forms.js";

const ZOOM = { least: 0.5, most: 6, step: 1.4 };
const SMALLEST_BOX = 10; // pixels of the page
const NEIGHBOURS = 3; // pages shown on each side of this one

/** The scan and the page that the address names. */
function placeIn(pathname) {
  const [, of, id, ...rest] = pathname.split("/");
  const scan = {
    files: { file: id },
    uploads: { upload: id },
    jobs: { job: id, document: rest[1] },
  };
  return [scan[of], Number(rest.at(-1))];
}

/** Choosing a mark searches for it or, with `teach` in the address, enrolls it under that name. */
export function Page({ query }) {
  const [scan, page] = placeIn(location.pathname);
  const teach = query.get("teach");
  const found = useLoad(() => getPage({ ...scan, page }), [scan, page]);
  const ids = found.data?.marks.flatMap(({ id }) => id ?? []) ?? [];
  const named = useLoad(async () => (ids.length ? namedMarks(ids) : []), [ids]).data ?? [];
  const action = useAction();
  const box = query.get("box")?.split(",").map(Number);
  const linkTo = (page) => pageLink({ ...scan, page }, { teach });
  return html`<${Loaded} from=${found}>${(shown) => {
    const place = { ...scan, page: shown.page };
    const choose = async ({ id, box, kind }) => {
      const source = id ? { mark: id } : { ...place, box: String(box) };
      if (!teach) return go(address("/search", source));
      go(nameLink((await post("/enroll", { ...source, kind, name: teach })).name));
    };
    const marks = shown.marks.map((mark) => ({
      ...mark,
      name: named.find((one) => one.mark.id === mark.id)?.name,
    }));
    const [verb, onChoose] = [teach ? "Teach" : "Find", action.run(choose)];
    const save = () => download(`/files/${scan.file}/original`, {}, fileName(shown.path));
    return html`
      <header class="toolbar">
        <h1 class="clip" title=${shown.path}>${fileName(shown.path)}</h1>
        ${scan.file && html`<${Action} onClick=${save}>Original file<//>`}
      </header>
      ${teach && html`<${Notice}>Click the mark of ${teach}, or drag a box around it.<//>`}
      <${Problem} error=${action.error} />
      <div class="split flipped">
        <${Viewer} ...${{ shown, place, marks, verb, onChoose, linkTo }} box=${shown.page === page ? box : null} />
        <aside class="card query">
          <h2>Marks on this page</h2>
          ${!marks.length && html`<p class="muted">None was found.</p>`}
          ${marks.map(
            (mark) => html`
            <div class="mark-row">
              <span class="crop">
                <${Picture} src=${mark.id ? markPicture(mark.id) : pageImage(place, { box: String(mark.box), side: 300 })} />
              </span>
              <div>
                <${Kind} kind=${mark.kind} />
                ${mark.name && html`<${NameLink} name=${mark.name} />`}
                <button class="quiet" onClick=${() => onChoose(mark)}>${verb} it</button>
              </div>
            </div>`,
          )}
          <details>
            <summary>Drag a box on the page, or type one</summary>
            <${LineForm} label="Box as x,y,width,height" placeholder="x,y,w,h" button=${verb} onSubmit=${(box) => choose({ box })} />
          </details>
          ${shown.pages > 1 && html`<${Strip} place=${place} pages=${shown.pages} linkTo=${linkTo} />`}
          <p class="muted path">${shown.path}</p>
        </aside>
      </div>`;
  }}<//>`;
}

/** The page's picture. If it cannot be had, the server says why, or asks for a password. */
function Scan({ src }) {
  const [state, setState] = useState("loading");
  const [round, setRound] = useState(0);
  const explain = () => call(src.slice("/api".length)).then(() => setRound(1), setState);
  return html`
    ${state === "loading" && html`<${Loading} />`}
    ${state instanceof Error ? html`<${Problem} error=${state} />` : html`<img key=${round} src=${src} alt="" onLoad=${() => setState("shown")} onError=${explain} />`}`;
}

function Viewer({ shown, place, marks, box, verb, onChoose, linkTo }) {
  const [width, height] = shown.page_size;
  const [zoom, setZoom] = useKept("zoom", 1);
  const [kept, keep] = useKept("centre", {});
  const [drawn, setDrawn] = useState();
  const [touchDraws, setTouchDraws] = useState(false);
  const [frame, sheet, drag] = [useRef(), useRef(), useRef()];

  /** The middle of the view, as shares of the page. */
  const remember = ({ target: view }) =>
    keep({
      page: shown.page,
      at: [
        (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth,
        (view.scrollTop + view.clientHeight / 2) / view.scrollHeight,
      ],
    });
  const middleOfBox = box && [(box[0] + box[2] / 2) / width, (box[1] + box[3] / 2) / height];
  const zoomBy = (factor) => {
    middleOfBox ? keep({}) : remember({ target: frame.current });
    setZoom(Math.min(ZOOM.most, Math.max(ZOOM.least, zoom * factor)));
  };
  useLayoutEffect(() => {
    const view = frame.current;
    const [x, y] = kept.page === shown.page ? kept.at : (middleOfBox ?? [0.5, 0]);
    view.scrollTo(
      x * view.scrollWidth - view.clientWidth / 2,
      y * view.scrollHeight - view.clientHeight / 2,
    );
  }, [zoom, shown.page]);

  const turnTo = (page) => page >= 1 && page <= shown.pages && go(linkTo(page), { replace: true });
  useLayoutEffect(() => {
    const keys = {
      "+": () => zoomBy(ZOOM.step),
      "=": () => zoomBy(ZOOM.step),
      "-": () => zoomBy(1 / ZOOM.step),
      n: () => turnTo(shown.page + 1),
      p: () => turnTo(shown.page - 1),
    };
    const press = (event) =>
      event.ctrlKey || event.metaKey || event.target.matches("input") || keys[event.key]?.();
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });

  const pointOf = ({ clientX, clientY }) => {
    const seen = sheet.current.getBoundingClientRect();
    const within = (share, side) => Math.round(Math.min(1, Math.max(0, share)) * side);
    return [
      within((clientX - seen.left) / seen.width, width),
      within((clientY - seen.top) / seen.height, height),
    ];
  };
  const boxTo = (event) => {
    const [[x0, y0], [x1, y1]] = [drag.current, pointOf(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  };
  const isLarge = ([, , w, h]) => Math.min(w, h) >= SMALLEST_BOX;
  const drop = () => ((drag.current = null), setDrawn(null));
  const pointer = {
    onPointerDown: (event) => {
      if (!event.button && (event.pointerType !== "touch" || touchDraws))
        drag.current = pointOf(event);
    },
    onPointerMove: (event) => {
      if (!drag.current || !isLarge(boxTo(event))) return;
      sheet.current.setPointerCapture(event.pointerId); // only now, so that a click reaches a mark
      setDrawn(boxTo(event));
    },
    onPointerUp: (event) => {
      if (drag.current && isLarge(boxTo(event))) onChoose({ box: boxTo(event) });
      drop();
    },
    onPointerCancel: drop,
    onDragStart: (event) => event.preventDefault(),
    onWheel: (event) =>
      event.ctrlKey && (event.preventDefault(), zoomBy(Math.exp(-event.deltaY / 300))),
  };
  const placed = ([x, y, w, h]) => ({
    left: `${(100 * x) / width}%`,
    top: `${(100 * y) / height}%`,
    width: `${(100 * w) / width}%`,
    height: `${(100 * h) / height}%`,
  });

  return html`
    <section class="card viewer">
      <div class="controls">
        <button aria-label="Previous page" title="Previous page (p)" aria-disabled=${shown.page === 1} onClick=${() => turnTo(shown.page - 1)}>‹</button>
        <span aria-live="polite">Page ${shown.page} of ${shown.pages}</span>
        <button aria-label="Next page" title="Next page (n)" aria-disabled=${shown.page === shown.pages} onClick=${() => turnTo(shown.page + 1)}>›</button>
        <span class="spacer" />
        <button class="touch-only" aria-pressed=${touchDraws} onClick=${() => setTouchDraws(!touchDraws)}>Draw</button>
        <button aria-label="Zoom out" title="Zoom out (-)" onClick=${() => zoomBy(1 / ZOOM.step)}>−</button>
        <button title="Fit the width" onClick=${() => zoomBy(1 / zoom)}>${Math.round(100 * zoom)}%</button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick=${() => zoomBy(ZOOM.step)}>+</button>
      </div>
      <div class="frame" ref=${frame} tabindex="0" role="group" aria-label="The page" onScroll=${remember}>
        <div class="paper ${touchDraws ? "drawing" : ""}" ref=${sheet} ...${pointer}
          style=${{ width: `${100 * zoom}%`, aspectRatio: `${width} / ${height}` }}>
          <${Scan} key=${shown.page} src=${pageImage(place)} />
          ${box && html`<span class="box found" style=${placed(box)} />`}
          ${marks.map(
            (mark) => html`
            <button class="box ${mark.kind}" style=${placed(mark.box)} aria-label="${verb} this ${mark.kind}${mark.name ? `: ${mark.name}` : ""}" onClick=${() => onChoose(mark)}>
              <span>${mark.name ?? mark.kind}</span>
            </button>`,
          )}
          ${drawn && html`<span class="box drawn" style=${placed(drawn)} />`}
        </div>
      </div>
    </section>`;
}

function Strip({ place, pages, linkTo }) {
  const { page } = place;
  const near = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, n) => page - NEIGHBOURS + n);
  const numbers = [...new Set([1, ...near.filter((n) => n >= 1 && n <= pages), pages])];
  return html`
    <nav class="strip" aria-label="Pages">
      ${numbers.map(
        (n) => html`
        <a key=${n} href=${linkTo(n)} aria-current=${n === page ? "page" : null}>
          <span class="crop sheet"><${Picture} src=${pageImage({ ...place, page: n }, { side: 200 })} /></span>${n}
        </a>`,
      )}
    </nav>`;
}
