// Settings and autosaves, as declared in src/page.rs. Later releases must go on reading these names and fields.
//
// Each page holds a lock that is named after it. The browser drops the lock when the page ends, however it ends,
// so an autosave whose owner holds none has been left behind. Plain http has no locks, so there the pages answer a roll call.

const SETTINGS = "emberlife-settings";
const DATABASE = "emberlife";
const AUTOSAVES = "autosaves";
const ROLL_CALL = "emberlife-roll-call";
/** Milliseconds that the other pages get to answer. */
const ROLL_CALL_TIME = 500;

const owner = `emberlife-${Math.random()}`;
let database = null;
/** The latest last. */
let orphans = [];

export const readSettings = () => localStorage.getItem(SETTINGS) ?? undefined;
export const writeSettings = (text) => localStorage.setItem(SETTINGS, text);
export const listOrphans = () => orphans;

const freshId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Resolves once the transaction is on disk. Transactions take effect in the order of these calls. */
function transact(act) {
  return new Promise((resolve, reject) => {
    if (!database) throw new Error("the browser gives this page no storage");
    const transaction = database.transaction(AUTOSAVES, "readwrite");
    const request = act(transaction.objectStore(AUTOSAVES));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error ?? new Error("the browser gave up"));
  });
}

/** One document's autosave. `bytes` is an .ember file. */
export class Slot {
  id = freshId();

  get age() {
    return Date.now() - this.time;
  }

  /** `view` looks into wasm's memory, which moves on. */
  async write(label, view) {
    const record = { id: this.id, owner, label, time: Date.now(), bytes: view.slice() };
    await transact((store) => store.put(record));
  }

  adopt() {
    orphans = orphans.filter((slot) => slot !== this);
    // Another page may be offering the same work, and must not be able to delete or replace this copy.
    const former = this.id;
    this.id = freshId();
    const record = { id: this.id, owner, label: this.label, time: Date.now(), bytes: this.bytes };
    // At worst the work stays where it was, and is offered once more.
    transact((store) => (store.delete(former), store.put(record))).catch(() => {});
  }

  discard() {
    orphans = orphans.filter((slot) => slot !== this);
    // At worst the same work is offered once more.
    transact((store) => store.delete(this.id)).catch(() => {});
  }
}

/** Shows the other pages that this one is open. Returns a function that lists the owners that are. */
function joinOwners() {
  if (navigator.locks) {
    navigator.locks.request(owner, () => new Promise(() => {})).catch(() => {});
    return async () => (await navigator.locks.query()).held.map((lock) => lock.name);
  }
  const channel = new BroadcastChannel(ROLL_CALL);
  const present = [];
  channel.onmessage = ({ data }) => {
    if (data === ROLL_CALL) channel.postMessage(owner);
    else present.push(data);
  };
  return async () => {
    channel.postMessage(ROLL_CALL);
    await new Promise((resume) => setTimeout(resume, ROLL_CALL_TIME));
    return present;
  };
}

/** Where storage is refused the viewer still starts, and says so at the first autosave. */
export async function openStorage() {
  try {
    const listOwners = joinOwners();
    database = await new Promise((resolve, reject) => {
      const request = indexedDB.open(DATABASE, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(AUTOSAVES, { keyPath: "id" });
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    const records = await transact((store) => store.getAll());
    if (records.length === 0) return;
    const owners = await listOwners();
    orphans = records
      .filter((record) => !owners.includes(record.owner))
      .sort((a, b) => a.time - b.time)
      .map((record) => Object.assign(new Slot(), record));
  } catch (error) {
    console.warn(error);
  }
}
