// Actions wait their turn in one queue, so that keys pressed faster than the server answers still
// land on the work that they were meant for.

export class Turns {
  waiting = 0;
  // Goes up on a failure, which drops the actions queued behind it.
  round = 0;
  #last = Promise.resolve();

  constructor(onFailure) {
    this.onFailure = onFailure;
  }

  take(action) {
    const mine = this.round;
    this.waiting += 1;
    document.body.setAttribute("aria-busy", "true");
    this.#last = this.#last
      .then(() => mine === this.round && action())
      .catch((error) => {
        this.round += 1;
        this.onFailure(error);
      })
      .finally(() => document.body.setAttribute("aria-busy", String(--this.waiting > 0)));
  }
}
