// Alerts over time by severity, above a strip of all records.

class Timeline {
  #starts = [];
  #columns;
  #cursor = -1;

  // `onPick` gets the first second of the bar that the user picks.
  constructor({ width, bars }, onPick) {
    this.width = width;
    this.records = new Map(bars);
    for (let start = bars[0]?.[0]; start <= bars.at(-1)?.[0]; start += width)
      this.#starts.push(start);
    this.#columns = this.#starts.map((start, index) =>
      Object.assign(make("div.column"), {
        onpointerenter: () => this.#point(index),
        onclick: () => onPick(start),
      }),
    );

    const chart = fill(byId("chart"), this.#columns);
    chart.onpointerleave = chart.onblur = () => this.#point(-1);
    chart.onkeydown = (event) => {
      const last = this.#starts.length - 1;
      const moves = {
        ArrowLeft: this.#cursor - 1,
        ArrowRight: this.#cursor + 1,
        Home: 0,
        End: last,
      };
      if (event.key in moves) this.#point(Math.min(Math.max(moves[event.key], 0), last));
      else if (["Enter", " "].includes(event.key)) this.#columns[this.#cursor]?.click();
      else return;
      event.preventDefault();
    };
    byId("timeline").hidden = bars.length === 0;
    this.#drawAxis();
  }

  draw(signatures, picked) {
    this.alerts = new Map(this.#starts.map((start) => [start, { high: 0, medium: 0, low: 0 }]));
    for (const { severity, bars } of signatures)
      for (const [start, count] of bars) this.alerts.get(start)[levelOf(severity)] += count;
    this.peak = Math.max(0, ...this.#starts.map((start) => this.#alertsAt(start)));
    const mostRecords = Math.max(...this.records.values());

    this.#starts.forEach((start, index) => {
      const counts = this.alerts.get(start);
      const alerts = LEVELS.map((level) => bar(`i.${level}`, counts[level], this.peak));
      const records = bar("i", this.records.get(start), mostRecords);
      fill(this.#columns[index], make("div.stack", alerts), make("div.strip", records));
      this.#columns[index].classList.toggle("picked", start === picked);
    });
    this.#point(this.#cursor);
  }

  #alertsAt(start) {
    return sum(LEVELS, (level) => this.alerts.get(start)[level]);
  }

  #point(index) {
    this.#columns[this.#cursor]?.classList.remove("pointed");
    this.#columns[index]?.classList.add("pointed");
    this.#cursor = index;
    const start = this.#starts[index];
    const key = (level, text) => make(`span.key.${level}`, text);
    if (start === undefined) {
      const scale = `${duration(this.width)} to a bar, at most ${counted(this.peak, "alert")}`;
      fill(
        byId("readout"),
        make("span", scale),
        LEVELS.map((level) => key(level, level)),
        key("all", "all records"),
      );
    } else {
      fill(
        byId("readout"),
        make("span", period(start, start + this.width - 1)),
        LEVELS.map((level) => key(level, `${number(this.alerts.get(start)[level])} ${level}`)),
        key("all", counted(this.records.get(start) ?? 0, "record")),
      );
    }
  }

  #drawAxis() {
    const span = this.#starts.length * this.width;
    const rounds = [1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21600, 43200, DAY];
    const step = rounds.find((seconds) => seconds * 8 >= span) ?? Math.ceil(span / 6 / DAY) * DAY;
    const origin = this.#starts[0];
    for (let time = Math.ceil(origin / step) * step; time < origin + span * 0.95; time += step) {
      const label = make(
        "span",
        time % DAY === 0 ? date(time) : clock(time).slice(0, step < 60 ? 8 : 5),
      );
      label.style.left = `${(100 * (time - origin)) / span}%`;
      byId("axis").append(label);
    }
  }
}

function bar(selector, amount, most, dimension = "height") {
  if (!amount) return undefined;
  const element = make(selector);
  element.style[dimension] = `${(100 * amount) / most}%`;
  return element;
}
