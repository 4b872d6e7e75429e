// What the portal's pages cannot do with forms alone: passkeys, copying, and closing menus.

/** @param {string} text In base64url. */
const toBytes = text => Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), c => c.charCodeAt(0));

/** @param {ArrayBuffer} bytes */
const toText = bytes =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');

/**
 * Has the browser make or use a passkey, and gives its answer as the server reads it.
 * @param {any} options The server's, with bytes as text. Those for making one name a user.
 */
async function askAuthenticator(options) {
  options.challenge = toBytes(options.challenge);
  for (const named of [options.user ?? [], options.excludeCredentials ?? []].flat()) named.id = toBytes(named.id);
  const asking = navigator.credentials[options.user ? 'create' : 'get']({ publicKey: options });
  const { id, type, response } = /** @type {any} */ (await asking);
  const names = ['clientDataJSON', 'attestationObject', 'authenticatorData', 'signature', 'userHandle'];
  const parts = names.filter(name => response[name]).map(name => [name, toText(response[name])]);
  return JSON.stringify({ id, rawId: id, type, response: Object.fromEntries(parts) });
}

/**
 * Fetches a challenge from the form's `data-passkey`, and sends the form with the answer.
 * @param {HTMLFormElement} form
 */
async function sendWithPasskey(form) {
  const body = new URLSearchParams(/** @type {any} */ (new FormData(form)));
  const response = await fetch(form.dataset.passkey ?? '', { method: 'POST', body, headers: { accept: 'application/json' } });
  if (response.redirected) return location.reload();
  const answer = await response.json();
  if (!response.ok) throw new Error(`${answer.detail} ${answer.hint}`);
  form.ceremony.value = answer.ceremony;
  form.credential.value = await askAuthenticator(answer.options);
  form.submit();
}

/** @type {Record<string, string>} */
const REFUSALS = {
  NotAllowedError: 'No passkey was used. Try again when you are ready.',
  InvalidStateError: 'This device has a passkey for you already.',
};

for (const form of document.querySelectorAll('form')) {
  const alert = /** @type {HTMLElement | null} */ (form.querySelector('[role=alert]'));
  if (!form.dataset.passkey || !alert) continue;
  form.addEventListener('submit', event => {
    event.preventDefault();
    alert.textContent = '';
    if (location.origin !== form.dataset.origin) alert.textContent = `Passkeys work only at ${form.dataset.origin}.`;
    else if (!window.PublicKeyCredential) alert.textContent = 'This browser cannot use passkeys.';
    else sendWithPasskey(form).catch(error => (alert.textContent = REFUSALS[error.name] ?? error.message));
  });
}

for (const button of document.querySelectorAll('[data-copy]')) {
  button.addEventListener('click', async () => {
    const source = /** @type {Element} */ (button.previousElementSibling);
    getSelection()?.selectAllChildren(source);
    // Plain HTTP on a LAN has no clipboard API.
    await (navigator.clipboard?.writeText(source.textContent ?? '') ?? document.execCommand('copy'));
    button.textContent = 'Copied';
  });
}

/** @param {EventTarget | null} within A menu that holds this stays open. */
function closeMenus(within) {
  for (const menu of document.querySelectorAll('details.menu[open]')) {
    if (!menu.contains(/** @type {Node | null} */ (within))) menu.removeAttribute('open');
  }
}

addEventListener('click', event => closeMenus(event.target));
addEventListener('keydown', event => event.key === 'Escape' && closeMenus(null));

export {};
