"use strict";
document.documentElement.classList.add("scripted");
// The address is a place on the page, and then the explorer's choice: #explorer&threshold=0.2
const place = () => location.hash.slice(1).split("&")[0];
const every = (selector, within = document) => [...within.querySelectorAll(selector)];

// Folds, links into them, print, wide tables, and commands to copy.
(() => {
  const open = (folds, state) => folds.forEach((each) => (each.open = state));
  let needed = every("details:not(.optional)");
  addEventListener("beforeprint", () => {
    needed = every("details:not(.optional, [open])");
    open(needed, true);
  });
  addEventListener("afterprint", () => open(needed, false));
  open(needed, false);
  document.getElementById("unfold").addEventListener("click", () => open(every("details"), true));

  function follow() {
    const target = document.getElementById(place());
    if (!target) return;
    open(every("details").filter((each) => each.contains(target)), true);
    target.scrollIntoView();
  }
  addEventListener("hashchange", follow);
  addEventListener("load", follow);

  const widths = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const clipped = target.scrollWidth > target.clientWidth + 1;
      target.parentElement.toggleAttribute("data-clipped", clipped);
      if (clipped) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  every(".scroll").forEach((each) => widths.observe(each));

  for (const button of every("button.copy")) {
    const [code, label] = [button.closest(".step").querySelector(".copied"), button.textContent];
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch {
        code.classList.remove("later");
        getSelection().selectAllChildren(code);
        button.textContent = "Selected: press Ctrl+C";
      }
      setTimeout(() => (button.textContent = label), 2000);
    });
  }
})();
