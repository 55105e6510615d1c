// A sign-in link keeps its token in the fragment, which leaves the browser only in this form.
function useLink() {
  if (location.hash.length < 2) return;
  const form = document.querySelector("form");
  form.elements.link.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.submit();
}

addEventListener("hashchange", useLink);
useLink();
