// Ways to give files: choose, drop, paste, or name a folder.
import { useAction, useFolders, useIndex } from "../hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { Loading, Problem } from "./basics.js";
import { LineForm, Options } from "./forms.js";

/** A button that opens the file chooser. */
export const Choose = ({ onFiles, primary, children, ...input }) => html`
  <label class="button ${primary ? "primary" : ""}">
    ${children}
    <input class="hidden" type="file" ...${input} onChange=${({ target }) => {
      if (target.files.length) onFiles([...target.files]);
      target.value = "";
    }} />
  </label>`;

const promised = (call) => new Promise(call);

/** The files of a dropped folder, at any depth, without the hidden ones. */
async function filesIn(entry) {
  if (entry.isFile) return [await promised(entry.file.bind(entry))];
  const [reader, files] = [entry.createReader(), []];
  // A reader gives a folder's entries in portions, and then an empty one.
  for (let entries; (entries = await promised(reader.readEntries.bind(reader))).length; ) {
    for (const one of entries) if (!one.name.startsWith(".")) files.push(...(await filesIn(one)));
  }
  return files;
}

async function filesOf(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
  });
  return (await Promise.all(found)).flat();
}

/** Takes files and folders that are dropped or pasted anywhere. True while some hover. */
export function useDrops(onFiles) {
  const [hovering, setHovering] = useState(false);
  const latest = useRef();
  latest.current = onFiles;
  useLayoutEffect(() => {
    const take = async (event, transfer) => {
      setHovering(false);
      if (!transfer?.files.length) return;
      event.preventDefault();
      latest.current(await filesOf(transfer));
    };
    const listeners = Object.entries({
      dragover: (event) => (event.preventDefault(), setHovering(true)),
      dragleave: (event) => event.relatedTarget || setHovering(false),
      drop: (event) => take(event, event.dataTransfer),
      paste: (event) => take(event, event.clipboardData),
    });
    for (const listener of listeners) addEventListener(...listener);
    return () => listeners.forEach((listener) => removeEventListener(...listener));
  }, []);
  return hovering;
}

/** Sends files with `send`. Gives the handler, and the state to draw. */
export function useUpload(send) {
  const action = useAction();
  const upload = action.run((files) => {
    if (!files.length) throw new Error("That folder holds no files.");
    return send(files);
  });
  const state = html`${action.busy && html`<${Loading}>Uploading…<//>`}<${Problem} error=${action.error} />`;
  return [upload, state];
}

export const DropZone = ({ onFiles, children }) =>
  html`<div class="dropzone ${useDrops(onFiles) ? "hovering" : ""}">${children}</div>`;

/** Asks where the documents are, and calls `onChosen` with `files` or `folder`. */
export function Source({ onChosen, verb, folders = true }) {
  const label = useIndex().local ? "A folder on this computer" : "An indexed folder";
  const known = useFolders();
  const [upload, state] = useUpload((files) => onChosen({ files }));
  return html`
    <${DropZone} onFiles=${upload}>
      <h2>Drop PDFs, scans, photos or a folder here</h2>
      <p><${Choose} primary multiple onFiles=${upload}>Choose files<//></p>
      ${
        folders &&
        html`
        <p class="muted">or</p>
        <${LineForm} label=${label} button=${verb} list="sources" onSubmit=${(folder) => onChosen({ folder })} />
        <${Options} id="sources" values=${known} />`
      }
      ${state}
    <//>`;
}
