// Keeps the answers to one screen. Only a browser knows how much room words take, so it is here
// that the parts of lowest rank are left for later, and counted.
(() => {
  const [SHORTEST, PHONE] = [620, matchMedia("(max-width: 48rem)")];
  const [answers, left] = ["answers", "left"].map((id) => document.getElementById(id));
  const parts = every("[data-rank]").sort((a, b) => a.dataset.rank - b.dataset.rank);
  const bottom = () => answers.getBoundingClientRect().bottom + scrollY;
  let whole = false;

  function sayWhatIsLeft() {
    const hidden = parts.filter((each) => each.matches(".later[data-noun]:not(.later *)"));
    const counts = Object.entries(Object.groupBy(hidden, (each) => each.dataset.noun));
    const said = counts.map(([noun, { length }]) => `${length} ${noun}${length > 1 ? "s" : ""}`);
    if (document.body.classList.contains("tight")) said.push("the ends of long lines");
    left.hidden = !said.length;
    left.firstChild.textContent = `Not shown here: ${new Intl.ListFormat("en-GB").format(said)}.`;
  }

  function fit() {
    const room = Math.max(innerHeight, SHORTEST);
    parts.forEach((each) => each.classList.remove("later"));
    document.body.classList.remove("tight", "tighter");
    left.hidden = true;
    if (whole || PHONE.matches || bottom() <= room) return;
    parts.forEach((each) => each.classList.toggle("later", each.dataset.rank > 1));
    sayWhatIsLeft();
    // Long findings are cut short before they crowd out the rest, and headlines only if need be.
    const isLong = (each) => each.offsetHeight > room / 6;
    if (bottom() > room || every(".findings li").some(isLong)) document.body.classList.add("tight");
    if (bottom() > room) document.body.classList.add("tighter");
    const full = new Set(); // lists in which a part did not fit, and so no later one may
    for (const each of parts.filter((each) => each.dataset.rank > 1)) {
      if (each.matches("li") && full.has(each.parentElement)) continue;
      each.classList.remove("later");
      sayWhatIsLeft();
      if (bottom() <= room) continue;
      each.classList.add("later");
      full.add(each.parentElement);
    }
    sayWhatIsLeft();
  }

  function showAll() {
    whole = true;
    fit();
  }

  left.querySelector("button").addEventListener("click", showAll);
  every('a[href="#worries"]').forEach((each) => each.addEventListener("click", showAll));
  addEventListener("resize", fit);
  whole = place() === "worries";
  fit();
})();
