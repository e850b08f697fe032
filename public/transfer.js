// What fetch cannot do: an event stream that reconnects, an upload with progress, a download, and a pause.

const BATCH_MS = 100;
const RETRY_MS = 2000;
const KEEP_DOWNLOAD_MS = 60_000;
const EVENTS =
  "queued pass region cell resumed download feature retract text warning usage done".split(" ");

export class Listener {
  /** @type {string[]} */
  #batch = [];
  /** @type {EventSource | undefined} */
  #source;
  #last = "0";
  #isClosed = false;

  /**
   * @param {string} url With a query string.
   * @param {(batch: string) => void} take
   * @param {(isConnected: boolean) => void} connected
   */
  constructor(url, take, connected) {
    const flush = () => {
      if (!this.#isClosed)
        take(`{"revision":${this.#last},"events":[${this.#batch.splice(0).join()}]}`);
    };
    const open = () => {
      if (this.#isClosed) return;
      const source = (this.#source = new EventSource(`${url}&after=${this.#last}`));
      source.onopen = () => connected(true);
      // The browser's own retry gives up for good on some errors.
      source.onerror = () => {
        source.close();
        connected(false);
        setTimeout(open, RETRY_MS);
      };
      for (const name of EVENTS) {
        source.addEventListener(name, ({ data, lastEventId }) => {
          this.#last = lastEventId;
          if (name === "done") source.close();
          if (this.#batch.push(`{"event":"${name}","data":${data}}`) === 1)
            setTimeout(flush, BATCH_MS);
        });
      }
    };
    open();
  }

  close() {
    this.#isClosed = true;
    this.#source?.close();
  }
}

/**
 * @param {string} url
 * @param {File[]} files
 * @param {(share: number) => void} progress
 * @returns {Promise<string>}
 */
export function upload(url, files, progress) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
    request.onloadend = () => resolve(request.responseText);
    request.open("POST", url);
    request.send(form);
  });
}

/** @type {(url: string) => Promise<string>} Empty if the file was saved, and else why not. */
export async function download(url) {
  try {
    const response = await fetch(url);
    if (!response.ok) return (await response.text()) || "failed";
    const names = response.headers.get("content-disposition")?.match(/"(.*)"(?:.*''(.*))?/);
    const href = URL.createObjectURL(await response.blob());
    const download = decodeURIComponent(names?.[2] ?? names?.[1] ?? "");
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
    return "";
  } catch (error) {
    return String(error);
  }
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
