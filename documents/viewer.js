// Choosing, filtering and paging. The markup arrives whole: this script never builds HTML from a document's text.
(() => {
  "use strict";
  const all = (parent, selector) => [...parent.querySelectorAll(selector)];

  function enableChoosing(root) {
    let chosen = null;

    function choose(card) {
      if (chosen) {
        const article = chosen.closest("article");
        chosen.setAttribute("aria-pressed", "false");
        article.classList.remove("choosing");
        all(article, ".lit").forEach((element) => element.classList.remove("lit"));
        all(article, ".label.role").forEach((label) => label.remove());
      }
      chosen = card;
      if (!card) return;
      const article = card.closest("article");
      card.setAttribute("aria-pressed", "true");
      article.classList.add("choosing");
      for (const part of [card, ...all(card, ".line")].filter((part) => part.dataset.span)) {
        const span = `[data-span="${part.dataset.span}"]`;
        all(article, `.text ${span}`).forEach((element) => element.classList.add("lit"));
        if (part === card) continue;
        const label = document.createElement("span");
        label.className = "label role";
        label.dataset.words = part.querySelector(".role").textContent;
        article.querySelector(`.labels${span}`).append(label);
      }
    }

    // A span may trigger several events or fill several roles: each click goes on to the next.
    function cardFor(element) {
      const span = `[data-span="${element.dataset.span}"]`;
      const cards = all(element.closest("article"), ".card:not([hidden])");
      const own = cards.filter((card) => card.matches(span));
      const candidates = own.length ? own : cards.filter((card) => card.querySelector(span));
      return candidates[candidates.indexOf(chosen) + 1] ?? null;
    }

    root.addEventListener("click", ({ target }) => {
      const card = target.closest(".card");
      const span = target.closest(".text [data-span]");
      if (card) {
        choose(card === chosen ? null : card);
        if (chosen) revealText(chosen);
      } else if (span && getSelection().isCollapsed) {
        choose(cardFor(span));
        chosen?.focus();
      }
    });
    return { choose, current: () => chosen };
  }

  function revealText(card) {
    const span = card.dataset.span ?? card.querySelector(".line").dataset.span;
    card.closest("article").querySelector(`mark[data-span="${span}"]`).scrollIntoView({ block: "nearest" });
  }

  function enablePaging(root, choice) {
    const control = (id) => document.getElementById(id);
    const size = Number(root.dataset.pageSize);
    const articles = all(root, "article");
    const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
    const texts = new Map();
    let matching = articles;
    let shown = articles.slice(0, size);
    let page = 0;

    function textOf(article) {
      if (!texts.has(article)) texts.set(article, fold(all(article, "h2 bdi, .text").map((e) => e.textContent).join(" ")));
      return texts.get(article);
    }

    // Whether a card or a label passes both menus. A card counts with the mistakes of its arguments.
    function passes(element) {
      const type = control("type").value;
      const verdict = control("verdict").value;
      const mistake = verdict === "any" ? '[data-verdict]:not([data-verdict="correct"])' : `[data-verdict="${verdict}"]`;
      if (type && element.dataset.type !== type) return false;
      return !verdict || element.matches(mistake) || element.querySelector(mistake) !== null;
    }

    function show(number) {
      if (number < 0 || (number > 0 && number * size >= matching.length)) return false;
      choice.choose(null);
      page = number;
      shown.forEach((article) => (article.hidden = true));
      shown = matching.slice(page * size, (page + 1) * size);
      for (const article of shown) {
        article.hidden = false;
        all(article, ".card").forEach((card) => (card.hidden = !passes(card)));
        all(article, ".label").forEach((label) => label.classList.toggle("faded", !passes(label)));
      }
      const [first, last, total] = [page * size + 1, page * size + shown.length, matching.length];
      control("status").textContent = total ? `${first}–${last} of ${total}` : "No documents";
      control("previous").setAttribute("aria-disabled", page === 0);
      control("next").setAttribute("aria-disabled", last === total);
      return true;
    }

    function turn(step) {
      const turned = show(page + step);
      if (turned) scrollTo(0, 0);
      return turned;
    }

    function filter() {
      const query = fold(control("search").value).trim();
      const narrowed = control("type").value || control("verdict").value;
      matching = articles.filter(
        (article) => (!query || textOf(article).includes(query)) && (!narrowed || all(article, "[data-type]").some(passes)),
      );
      root.classList.toggle("with-scores", control("scores").checked);
      show(0);
    }

    control("search").addEventListener("input", filter);
    control("type").addEventListener("change", filter);
    control("verdict").addEventListener("change", filter);
    control("scores").addEventListener("change", ({ target }) => root.classList.toggle("with-scores", target.checked));
    control("previous").addEventListener("click", () => turn(-1));
    control("next").addEventListener("click", () => turn(1));
    addEventListener("pageshow", ({ persisted }) => persisted || filter()); // a reload may restore the controls
    filter();
    return { turn, search: () => control("search").focus() };
  }

  function enableKeys(root, choice, pages) {
    const cards = () => all(root, "article:not([hidden]) .card:not([hidden])");

    function move(step) {
      const from = cards().indexOf(document.activeElement.closest(".card") ?? choice.current());
      let card = cards()[from < 0 ? 0 : from + step];
      while (!card && pages?.turn(step)) card = cards().at(step > 0 ? 0 : -1);
      if (!card) return;
      choice.choose(card);
      card.focus();
      revealText(card);
    }

    root.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const typing = event.target.matches("select, input[type=search]");
      const keys = typing ? { Escape: () => event.target.blur() } : { Escape: () => choice.choose(null) };
      if (event.target.matches(".card")) Object.assign(keys, { ArrowDown: () => move(1), ArrowUp: () => move(-1) });
      if (pages && !typing) {
        Object.assign(keys, { j: () => move(1), k: () => move(-1), "/": pages.search });
        Object.assign(keys, { n: () => pages.turn(1), p: () => pages.turn(-1) });
      }
      if (!keys[event.key]) return;
      event.preventDefault();
      event.stopPropagation();
      keys[event.key]();
    });
  }

  // A notebook runs this once for each document that it draws.
  for (const root of all(document, ".eventive")) {
    if (root.eventiveReady) continue;
    root.eventiveReady = true;
    const choice = enableChoosing(root);
    enableKeys(root, choice, root.dataset.pageSize ? enablePaging(root, choice) : null);
  }
})();
