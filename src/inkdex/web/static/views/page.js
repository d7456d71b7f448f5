import { get, markPicture, pageImage, pageLink, useLoad } from "../api.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../preact.js";
import { address, go } from "../router.js";
import { Kind, LineForm, Loaded, Picture, Problem, fileName } from "../widgets.js";

const ZOOM = { least: 0.5, most: 6, step: 1.4 };
const SMALLEST_BOX = 10; // pixels of the page
const NEIGHBOURS = 3; // pages shown on each side of this one

export function Page({ query, rest: [file, , page] }) {
  const found = useLoad(
    () => Promise.all([get(`/files/${file}`), get(`/files/${file}/pages/${page}`)]),
    [file, page],
  );
  const box = query.get("box")?.split(",").map(Number);
  return html`<${Loaded} from=${found}>${([{ pages }, shown]) => {
    const searchIn = (box) => go(address("/search", { file, page: shown.page, box }));
    return html`
      <header class="toolbar">
        <h1 class="clip" title=${shown.path}>${fileName(shown.path)}</h1>
        <a class="button" href="/api/files/${shown.file}/original" download>Original file</a>
      </header>
      <div class="split flipped">
        <${Viewer} key="${shown.file}/${shown.page}" shown=${shown} pages=${pages} box=${box} onBox=${searchIn} />
        <aside class="card query">
          <h2>Marks on this page</h2>
          ${!shown.marks.length && html`<p class="muted">None was found.</p>`}
          ${shown.marks.map(
            (mark) => html`
            <a class="mark-row" href=${searchLink(mark)}>
              <span class="crop"><${Picture} src=${markPicture(mark.id)} /></span>
              <span><${Kind} kind=${mark.kind} /><br />Find it</span>
            </a>`,
          )}
          <details>
            <summary>Drag a box on the page, or type one</summary>
            <${LineForm} label="Box as x,y,width,height" placeholder="x,y,w,h" button="Find" onSubmit=${searchIn} />
          </details>
          ${pages > 1 && html`<${Strip} file=${shown.file} page=${shown.page} pages=${pages} />`}
          <p class="muted path">${shown.path}</p>
        </aside>
      </div>`;
  }}<//>`;
}

const searchLink = (mark) => address("/search", { mark: mark.id });

function Viewer({ shown, pages, box, onBox }) {
  const [width, height] = shown.page_size;
  const [zoom, setZoom] = useState(1);
  const [drawn, setDrawn] = useState();
  const [touchDraws, setTouchDraws] = useState(false);
  const [image, setImage] = useState("loading");
  const [frame, sheet, drag, centre] = [useRef(), useRef(), useRef(), useRef()];

  const zoomBy = (factor) => {
    const view = frame.current;
    centre.current = [
      (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth,
      (view.scrollTop + view.clientHeight / 2) / view.scrollHeight,
    ];
    setZoom((now) => Math.min(ZOOM.most, Math.max(ZOOM.least, now * factor)));
  };
  useLayoutEffect(() => {
    const view = frame.current;
    const [x, y] = centre.current ?? (box ? [0.5, (box[1] + box[3] / 2) / height] : [0, 0]);
    view.scrollTo(
      x * view.scrollWidth - view.clientWidth / 2,
      y * view.scrollHeight - view.clientHeight / 2,
    );
  }, [zoom]);

  const turnTo = (page) =>
    page >= 1 && page <= pages && go(pageLink({ file: shown.file, page }), { replace: true });
  useEffect(() => {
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
  }, []);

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
      if (drag.current && isLarge(boxTo(event))) onBox(boxTo(event).join());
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
        <button aria-label="Previous page" title="Previous page (p)" disabled=${shown.page === 1} onClick=${() => turnTo(shown.page - 1)}>‹</button>
        <span>Page ${shown.page} of ${pages}</span>
        <button aria-label="Next page" title="Next page (n)" disabled=${shown.page === pages} onClick=${() => turnTo(shown.page + 1)}>›</button>
        <span class="spacer" />
        <button class="touch-only" aria-pressed=${touchDraws} onClick=${() => setTouchDraws(!touchDraws)}>Draw</button>
        <button aria-label="Zoom out" title="Zoom out (-)" onClick=${() => zoomBy(1 / ZOOM.step)}>−</button>
        <button title="Fit the width" onClick=${() => zoomBy(1 / zoom)}>${Math.round(100 * zoom)}%</button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick=${() => zoomBy(ZOOM.step)}>+</button>
      </div>
      <${Problem} error=${image === "failed" && "The scan cannot be shown: it is offline, locked, or changed since it was indexed."} />
      <div class="frame" ref=${frame} tabindex="0" aria-label="The page">
        <div class="paper ${image} ${touchDraws ? "drawing" : ""}" ref=${sheet} ...${pointer}
          style=${{ width: `${100 * zoom}%`, aspectRatio: `${width} / ${height}` }}>
          <img src=${pageImage(shown)} alt="" onLoad=${() => setImage("shown")} onError=${() => setImage("failed")} />
          ${box && html`<span class="box found" style=${placed(box)} />`}
          ${shown.marks.map(
            (mark) => html`
            <a class="box ${mark.kind}" style=${placed(mark.box)} href=${searchLink(mark)} aria-label="Find this ${mark.kind}">
              <span>${mark.kind}</span>
            </a>`,
          )}
          ${drawn && html`<span class="box drawn" style=${placed(drawn)} />`}
        </div>
      </div>
    </section>`;
}

function Strip({ file, page, pages }) {
  const near = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, n) => page - NEIGHBOURS + n);
  const numbers = [...new Set([1, ...near.filter((n) => n >= 1 && n <= pages), pages])];
  return html`
    <nav class="strip" aria-label="Pages">
      ${numbers.map(
        (n) => html`
        <a key=${n} href=${pageLink({ file, page: n })} aria-current=${n === page ? "page" : null}>
          <span class="crop sheet"><${Picture} src=${pageImage({ file, page: n }, { side: 200 })} /></span>${n}
        </a>`,
      )}
    </nav>`;
}
