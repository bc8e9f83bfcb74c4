// Times are read and typed in the browser's zone.

/** @param {ParentNode} within */
export function showLocalTimes(within) {
  const style = new Intl.DateTimeFormat(undefined, {
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });
  for (const time of within.querySelectorAll("time")) {
    time.title ||= time.textContent ?? "";
    time.textContent = style.format(new Date(time.dateTime));
  }
}

function zoneInCookie() {
  return document.cookie.match(/(?:^|; )zone=([^;]*)/)?.[1];
}

/** Tells the server the zone. A page whose forms it drew in another is loaded again, once. */
function nameZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const wasNamed = zoneInCookie() === timeZone;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store needs HTTPS
  document.cookie = `zone=${timeZone}; path=/; max-age=31536000; samesite=lax`;
  if (wasNamed || zoneInCookie() !== timeZone) return;
  const drawnIn = document.querySelector("input[name=zone]")?.getAttribute("value");
  // A refused form holds what was typed in the zone that it names.
  const isRefusal = document.querySelector("[role=alert], [aria-invalid=true]");
  if (drawnIn && drawnIn !== timeZone && !isRefusal) location.reload();
}

nameZone();
showLocalTimes(document);
