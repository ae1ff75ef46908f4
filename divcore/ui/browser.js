// What the dashboard needs from the browser and cannot ask of Streamlit. This runs once in a tab.
if (!window.divcoreReady) {
  window.divcoreReady = true;
  keepOneHistoryEntryForEachPage();
  holdDownloadsUntilThePageIsCurrent();
  rerunOnReconnecting();
}

// Streamlit adds an entry whenever the server changes the address, and on leaving a page it first
// strips that page's settings. Back would then lead to the bare page, and reset its controls.
function keepOneHistoryEntryForEachPage() {
  const push = history.pushState.bind(history);
  let beforeLeaving = location.href;
  for (const action of ["click", "keydown", "popstate"]) {
    addEventListener(action, () => (beforeLeaving = location.href), true);
  }
  history.pushState = (state, title, address) => {
    const isThisPage = (other) => new URL(other, location.href).pathname === location.pathname;
    if (isThisPage(address)) return history.replaceState(state, title, address);
    if (isThisPage(beforeLeaving)) history.replaceState(state, title, beforeLeaving);
    push(state, title, address);
  };
}

// A click on a download button also submits the field that was being typed in. The button still
// belongs to the old result, so the click is repeated once the page has the new one.
function holdDownloadsUntilThePageIsCurrent() {
  const BUTTONS = '[data-testid="stDownloadButton"] button';
  const STATE = "data-test-script-state";
  // An entry that is invalid or unchanged starts no run, so the wait for one has to end.
  const PATIENCE_MS = 3000;
  const app = document.querySelector(`[${STATE}]`);
  const isRunning = () => app.getAttribute(STATE) !== "notRunning";
  let typing = false;
  let expectRunUntil = 0;

  const submit = () => {
    if (typing) expectRunUntil = performance.now() + PATIENCE_MS;
    typing = false;
  };
  addEventListener("input", () => (typing = true), true);
  addEventListener("focusout", submit, true);
  addEventListener("keydown", (event) => event.key === "Enter" && submit(), true);
  new MutationObserver(() => {
    if (isRunning()) [typing, expectRunUntil] = [false, 0];
  }).observe(app, { attributeFilter: [STATE] });

  const isBehind = () => isRunning() || performance.now() < expectRunUntil;
  let waiting;
  const hold = (event) => {
    const label = event.target.closest?.(BUTTONS)?.textContent;
    if (!label || !isBehind()) return;
    event.stopPropagation();
    clearInterval(waiting);
    waiting = setInterval(() => {
      if (isBehind()) return;
      clearInterval(waiting);
      [...document.querySelectorAll(BUTTONS)].find((each) => each.textContent === label)?.click();
    }, 100);
  };
  addEventListener("click", hold, true);
}

// The session may have ended meanwhile, and the page would go on showing a file that is gone.
function rerunOnReconnecting() {
  const STATE = "data-test-connection-state";
  const app = document.querySelector(`[${STATE}]`);
  new MutationObserver(() => {
    if (app.getAttribute(STATE) === "CONNECTED") dispatchEvent(new PopStateEvent("popstate"));
  }).observe(app, { attributeFilter: [STATE] });
}
