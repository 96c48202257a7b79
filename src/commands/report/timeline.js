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
    chart.onfocus = () => this.#point(Math.max(this.#cursor, 0));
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

  draw(alerts, picked) {
    this.alerts = new Map(this.#starts.map((start) => [start, { high: 0, medium: 0, low: 0 }]));
    for (const { time, signature } of alerts)
      if (!Number.isNaN(time)) this.alerts.get(this.startOf(time))[signature.level]++;
    this.peak = Math.max(0, ...this.#starts.map((start) => this.#alertsAt(start)));
    const mostRecords = Math.max(...this.records.values());

    this.#starts.forEach((start, index) => {
      const counts = this.alerts.get(start);
      const stack = LEVELS.map((level) => bar(`i.${level}`, counts[level], this.peak));
      const records = bar("i", this.records.get(start), mostRecords);
      fill(this.#columns[index], make("div.stack", stack), make("div.strip", records));
      this.#columns[index].classList.toggle("picked", start === picked);
    });
    this.#point(this.#cursor);
  }

  // The first second of the bar that holds a time.
  startOf(time) {
    return Math.floor(time / this.width) * this.width;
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
      const most = this.peak > 0 ? `at most ${counted(this.peak, "alert")}` : "no alerts";
      const scale = `${duration(this.width)} to a bar, ${most}`;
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
