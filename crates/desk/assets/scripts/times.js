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

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
// biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store needs HTTPS
document.cookie = `zone=${timeZone}; path=/; max-age=31536000; samesite=lax`;
showLocalTimes(document);
