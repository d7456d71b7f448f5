// The dialog that asks for a PDF's password.
import { html, render } from "../preact.js";

/** Resolves to the password, or to null if the user gives none. */
export function askPassword(reason) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "card";
  dialog.ariaLabel = "Password";
  render(
    html`
    <form method="dialog" class="query">
      <p>${reason}</p>
      <label class="field">
        <span>Its password, which the server keeps in memory until it stops</span>
        <input type="password" required autocomplete="off" />
      </label>
      <p class="buttons">
        <button class="primary" value="unlock">Unlock</button>
        <button formnovalidate>Cancel</button>
      </p>
    </form>`,
    dialog,
  );
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue ? dialog.querySelector("input").value : null);
      dialog.remove();
    }),
  );
}
