// Sends the file that is chosen or dropped to the page's own address.

const input = /** @type {HTMLInputElement} */ (document.querySelector('input'));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector('progress'));
const line = /** @type {HTMLElement} */ (document.querySelector('[role=status]'));

/**
 * @param {'choosing' | 'sending' | 'done'} stage
 * @param {string} text
 */
function show(stage, text) {
  document.body.className = stage;
  line.textContent = text;
}

/** @param {File | undefined} file */
function send(file) {
  if (!file || document.body.className !== 'choosing') return;
  // Unlike fetch, it tells how far an upload has come.
  const request = new XMLHttpRequest();
  request.open('PUT', location.href);
  request.responseType = 'json';
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    /** @type {{ failure?: string, detail?: string, hint?: string }} */
    const { failure, detail, hint } = request.response ?? {};
    input.value = '';
    if (request.status !== 200) {
      show('choosing', detail ? `${detail} ${hint}` : 'The upload broke off. Check your connection, and try again.');
    } else if (failure) {
      show('done', `${file.name} has arrived, but cannot be shown: ${failure}. Ask for a new link.`);
    } else {
      show('done', `${file.name} has arrived. You can close this page.`);
    }
  };
  bar.value = 0;
  show('sending', `Sending ${file.name}. Keep this page open.`);
  request.send(file);
}

input.addEventListener('change', () => send(input.files?.[0]));
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  send(event.dataTransfer?.files[0]);
});

export {};
