// The threshold explorer. It shows only counts that the page holds, and says so where a reader
// asks for others.
(() => {
  const part = (name) => document.getElementById(`explorer-${name}`);
  if (!part("data")) return;
  const { scores, advised, nobody, costs, ...terms } = JSON.parse(part("data").textContent);
  const SIDE = 200;
  const MOST_RIVALS = 10;

  // Numbers, as core/wording.py writes them.
  const formats = [];
  function fixed(x, places) {
    const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
    formats[places] ??= new Intl.NumberFormat("en-US", { ...digits, roundingMode: "halfEven" });
    return formats[places].format(x.toFixed(places + 30));
  }
  function count(x) {
    if (Math.abs(x - Math.round(x)) <= 1e-12 * x) return fixed(x, 0);
    return x < 1e-6 ? x.toExponential(2) : fixed(x, Math.max(0, 2 - x.toExponential(2).split("e")[1]));
  }
  function percent(share) {
    const x = 100 * share;
    if (Number.isNaN(x)) return "undefined";
    if (x === 0 || x === 100) return `${x}%`;
    if (x < 1e-6) return `${x.toExponential(1)}%`;
    let places = Math.max(1, 1 - Math.floor(Math.log10(x) + 1e-9));
    while (places < 12 && x.toFixed(places) >= 100) places += 1;
    return `${fixed(x, places)}%`;
  }
  const format = (settings) => new Intl.NumberFormat("en-US", settings).format;
  const [whole, fine] = [{ maximumFractionDigits: 2 }, { maximumSignificantDigits: 3 }].map(format);
  const amount = (total) => (total < 1 ? fine(total) : whole(total));

  // Digits, with commas only between thousands; then a power of ten, or k or M. Nothing else is read.
  const AMOUNT = /^((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e([-+]?\d+)| ?(k|K|M))?$/;
  function readAmount(typed) {
    const [, digits, power, letter] = typed.match(AMOUNT) ?? [];
    return Number(`${digits?.replaceAll(",", "")}e${power ?? { k: 3, K: 3, M: 6 }[letter] ?? 0}`);
  }
  // A whole number stays whole, since a float cannot hold every 64-bit score.
  function readThreshold(typed) {
    if (/^-?\d+$/.test(typed)) return BigInt(typed);
    return /^-?(inf|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)$/i.test(typed)
      ? Number(typed.replace(/inf/i, "Infinity"))
      : null;
  }

  let score = scores[advised];
  let choice = {}; // the reader's: a threshold or a number of alerts as typed, or neither
  let now; // the point that it leads to

  const alertsAt = (of, i) => of.tp[i] + of.fp[i];
  const recall = (of, i) => of.tp[i] / of.tp.at(-1);
  const falsePositiveRate = (of, i) => of.fp[i] / of.fp.at(-1);
  const precision = (of, i) => of.tp[i] / alertsAt(of, i);
  const atMost = (of, most) => of.tp.findLastIndex((_, i) => alertsAt(of, i) <= most * (1 + 1e-12));
  const held = (i, said = "") => ({ i, threshold: score.thresholds[i], said });

  function byThreshold(typed) {
    let value = readThreshold(typed);
    if (typed === nobody) return { i: 0, threshold: nobody, said: "" };
    if (value === null) {
      const said = `“${typed}” cannot be read as a threshold. Write it as 0.25 or 650.`;
      return { ...held(score.start, `${said} The numbers below are not for it.`), fault: "threshold" };
    }
    const upward = score.sign === "≥";
    if (score.whole && typeof value === "number") value = (upward ? Math.ceil : Math.floor)(value);
    const reaches = (a, b) => (upward ? a >= b : a <= b);
    const end = (ends, i) => readThreshold(score[ends][i] || score.thresholds[i]);
    // The last point all of whose alerts this threshold also raises.
    const i = score.tp.findLastIndex((_, k) => !k || reaches(end("strictest", k), value));
    const loosest = end("loosest", i);
    if (i === score.tp.length - 1 || (loosest !== null && reaches(value, loosest))) {
      return { i, threshold: typed, said: "" };
    }
    const [fewest, most] = [i, i + 1].map((k) => count(alertsAt(score, k)));
    const said =
      `The page does not hold the counts for ${typed}, which raises from ${fewest} to ${most} ` +
      `alerts. All below is for the nearest stricter choice: ${score.thresholds[i]}. ` +
      "For exact counts, run the report with your threshold.";
    return held(i, said);
  }

  function byAlerts(typed) {
    const most = readAmount(typed);
    if (!(most <= 1e100)) {
      const said = `“${typed}” cannot be read as a number of alerts. Write it as 500 or 1,500.`;
      return { ...held(score.start, `${said} The numbers below are not for it.`), fault: "alerts" };
    }
    const i = atMost(score, most);
    const short = i < score.tp.length - 1 && count(alertsAt(score, i)) !== count(most);
    const said =
      short &&
      `No threshold on this page raises exactly ${count(most)} alerts. This one raises ` +
        `${count(alertsAt(score, i))}, and the next ${count(alertsAt(score, i + 1))}.`;
    return { ...held(i, said || ""), workload: most };
  }

  function drawCurves() {
    const place = (across, up) => [SIDE * across, SIDE * (1 - up)];
    const points = [...score.tp.keys()];
    const roc = points.map((i) => place(falsePositiveRate(score, i), recall(score, i)));
    // Steps, because a straight line between two precisions would flatter the score.
    const steps = points
      .slice(1)
      .flatMap((i) => [i - 1, i].map((k) => place(recall(score, k), precision(score, i))));
    const [, baseRate] = place(0, precision(score, points.at(-1)));
    part("roc").querySelector("polyline").setAttribute("points", roc.join(" "));
    part("precision").querySelector("polyline").setAttribute("points", steps.join(" "));
    part("precision").querySelector(".guide").setAttribute("d", `M0 ${baseRate}H${SIDE}`);
  }

  function moveDot(plot, across, up) {
    const dot = part(plot).querySelector("circle");
    dot.setAttribute("visibility", Number.isNaN(up) ? "hidden" : "visible");
    dot.setAttribute("cx", SIDE * across);
    dot.setAttribute("cy", SIDE * (1 - (up || 0)));
  }

  // A cost's field is only ever read: what was typed stays as it is.
  function readCost({ name, of }) {
    const field = part(`cost-${name}`);
    const typed = field.value.trim();
    const price = readAmount(typed);
    const usable = price <= 1e100;
    field.setAttribute("aria-invalid", Boolean(typed) && !usable);
    const fault = typed
      ? `“${typed}” cannot be read as the cost of ${of}. Write zero or more, as 1500 or 1.5.`
      : `Give the cost of ${of}.`;
    return { name, of, price, fault: usable ? null : fault };
  }
  const ownCosts = () => costs.filter(({ name, typed }) => part(`cost-${name}`).value !== typed);

  function costAt(of, i, prices) {
    const [alarm, miss, alert = 0] = prices.map(({ price }) => price);
    return alarm * of.fp[i] + miss * (of.tp.at(-1) - of.tp[i]) + alert * alertsAt(of, i);
  }

  // Gives the prices, or null unless all can be read.
  function showCosts() {
    const prices = costs.map(readCost);
    const faults = prices.flatMap(({ fault }) => fault ?? []).join(" ");
    part("costs").hidden = Boolean(faults);
    part("no-costs").hidden = !faults;
    part("no-costs").textContent = faults;
    part("costs").parentElement.classList.toggle("screen", Boolean(faults));
    if (faults) return null;
    const totals = score.tp.map((_, i) => costAt(score, i, prices));
    // Of costs that differ only by rounding, the one with the fewest alerts.
    const least = Math.min(...totals);
    const best = totals.findIndex((total) => total <= least * (1 + 8 * Number.EPSILON));
    part("prices").textContent = prices.map(({ price, of }) => `${price} for ${of}`).join(" and ");
    part("cost").textContent = amount(totals[now.i]);
    part("least").textContent = amount(totals[best]);
    part("cheapest").textContent = score.thresholds[best];
    return prices;
  }

  function showRivals(prices) {
    const workload = now.workload ?? alertsAt(score, now.i);
    const ranked = scores
      .map((of) => ({ of, i: of === score ? now.i : atMost(of, workload) }))
      .sort((a, b) => b.of.tp[b.i] - a.of.tp[a.i]);
    const listed = ranked.filter(({ of }, place) => place < MOST_RIVALS || of === score);
    part("workload").textContent = count(workload);
    part("priced").hidden = !prices;
    part("rivals").replaceChildren();
    for (const { of, i } of listed) {
      const row = part("rivals").insertRow();
      const name = row.insertCell().appendChild(document.createElement("bdi"));
      Object.assign(name, { className: "score", textContent: of.name });
      name.style.setProperty("--score", of.color);
      name.parentElement.className = "words";
      const cells = [
        of === score ? now.threshold : of.thresholds[i],
        ...[alertsAt(of, i), of.tp[i]].map(count),
        ...[recall(of, i), precision(of, i)].map(percent),
        ...(prices ? [amount(costAt(of, i, prices))] : []),
      ];
      for (const each of cells) row.insertCell().textContent = each;
    }
    if (listed.length < ranked.length) {
      const textContent = `The other ${ranked.length - listed.length} catch no more than these.`;
      Object.assign(part("rivals").insertRow().insertCell(), { colSpan: 6, className: "words", textContent });
    }
  }

  function showCopies(prices) {
    const [own, threshold] = [score.thresholds[now.i], now.threshold];
    part("sql").closest(".copies").hidden = threshold === nobody;
    // A database reads a short plain number as this script does. For any other, the page's own
    // threshold for the same rows is used.
    const isPlain = !score.float32 && /^-?\d[\d.]{0,13}$/.test(threshold);
    const written = isPlain ? threshold : own === nobody ? score.loosest[0] : own;
    const test = score.tests[written] ?? `${score.sign === "≥" ? ">=" : "<="} ${written}`;
    part("sql").textContent = score.sql
      ? `${score.sql} ${test}`
      : "There is none, since a name holds a control character that a page cannot show.";
    if (terms.repeats === "Python") {
      const number = threshold.replace(/inf/i, 'float("inf")').replace(/^(-?)0+(?=\d)/, "$1");
      part("command").textContent = `${score.command} threshold=${number})`;
      return;
    }
    const repriced = ownCosts().length && prices?.some(({ price }) => price);
    const flags = repriced ? prices.map(({ name, price }) => `--cost-${name} ${price}`) : [];
    const start = repriced ? score.unpriced : score.command;
    part("command").textContent = [start, ...flags, `--threshold=${threshold}`].join(" ");
  }

  function show(typing) {
    const { threshold, alerts } = choice;
    now = threshold ? byThreshold(threshold) : alerts ? byAlerts(alerts) : held(score.start);
    const { i } = now;
    const [tp, fp, events, nonevents] = [score.tp[i], score.fp[i], score.tp.at(-1), score.fp.at(-1)];
    const counts = { tp, fp, fn: events - tp, tn: nonevents - fp, alerts: tp + fp };
    const fpr = falsePositiveRate(score, i);
    const shares = { recall: recall(score, i), precision: precision(score, i), fpr };
    const shown = { threshold: now.threshold, specificity: percent(1 - fpr) };
    for (const name in counts) shown[name] = count(Math.max(counts[name], 0));
    for (const name in shares) shown[name] = percent(shares[name]);
    for (const each of every("[data-shows]")) each.textContent = shown[each.dataset.shows];

    const hasRule = now.threshold !== nobody;
    const isOpening = i === score.start && now.threshold === score.thresholds[i];
    const grade = hasRule && score.grades[Math.max(Math.ceil(now.threshold) - 1, 0)];
    part("rule").hidden = !hasRule;
    part("grade").textContent = grade ? ` (grade ${grade} and worse)` : "";
    part("said").textContent = now.said;
    part("why").textContent = isOpening
      ? `This is ${score.why}.`
      : "This is the reader's own choice, and not the report's advice.";
    part("back").hidden = !threshold && !alerts;
    for (const name of ["threshold", "alerts"]) {
      if (name !== typing) part(name).value = choice[name] ?? (name === "alerts" || hasRule ? shown[name] : "");
      part(name).setAttribute("aria-invalid", now.fault === name);
    }
    part("slider").value = i;
    part("slider").setAttribute(
      "aria-valuetext",
      `${hasRule ? score.sign : ""} ${shown.threshold}: ${shown.alerts} alerts, ` +
        `${terms.recall} ${shown.recall}, ${terms.precision} ${shown.precision}`,
    );
    moveDot("roc", fpr, shares.recall);
    moveDot("precision", shares.recall, shares.precision);
    const prices = showCosts();
    if (part("rivals")) showRivals(prices);
    showCopies(prices);
  }

  function take(position) {
    score = scores[position];
    if (part("score")) part("score").selectedIndex = position;
    part("slider").max = score.tp.length - 1;
    part("name").textContent = score.name;
    part("sign").textContent = score.sign;
    part("count").textContent = count(score.tp.length);
    part("data").parentElement.style.setProperty("--score", score.color);
    drawCurves();
  }

  // Browsers refuse an address that changes too often, or at all in some frames.
  let pause, overdue;
  function writeAddress(at = "explorer") {
    overdue = Boolean(pause);
    if (pause) return;
    const typed = ownCosts().map(({ name }) => [`cost-${name}`, part(`cost-${name}`).value]);
    const kept = [...Object.entries(choice).filter(([, each]) => each), ...typed];
    if (kept.length || score !== scores[advised]) kept.unshift(["score", score.name]);
    const address = `#${[at, String(new URLSearchParams(kept))].filter(Boolean).join("&")}`;
    if (address === location.hash) return;
    pause = setTimeout(() => ((pause = null), overdue && writeAddress(place())), 100);
    try {
      history.replaceState(null, "", address);
    } catch {
      clearTimeout(pause);
    }
  }

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    if (!given.has("score")) return false;
    const position = scores.findIndex(({ name }) => name === given.get("score"));
    take(position < 0 ? advised : position);
    const kind = ["threshold", "alerts"].find((each) => given.get(each));
    choice = kind && position >= 0 ? { [kind]: given.get(kind) } : {};
    for (const { name, typed } of costs) part(`cost-${name}`).value = given.get(`cost-${name}`) ?? typed;
    show();
    if (position < 0) part("said").textContent = "The address names a score that is not in this report.";
    return true;
  }

  function choose(chosen, typing) {
    choice = chosen;
    show(typing);
    writeAddress();
  }

  const on = (name, event, act) => part(name)?.addEventListener(event, ({ target }) => act(target));
  for (const name of ["threshold", "alerts"]) {
    on(name, "input", ({ value }) => choose({ [name]: value.trim() }, name));
  }
  for (const { name } of costs) on(`cost-${name}`, "input", () => choose(choice));
  on("slider", "input", ({ value }) => choose({ threshold: score.thresholds[value] }));
  on("cheapest", "click", ({ textContent }) => choose({ threshold: textContent }));
  on("back", "click", () => choose({}));
  // A threshold means nothing to another score, so the reader's workload is what carries over.
  on("score", "change", ({ selectedIndex }) => {
    const kept = choice.threshold ? { alerts: String(alertsAt(score, now.i)) } : choice;
    take(selectedIndex);
    choose(kept);
  });
  addEventListener("hashchange", () => readAddress() || writeAddress(place() || "answers"));
  take(advised);
  if (!readAddress()) show();
})();
