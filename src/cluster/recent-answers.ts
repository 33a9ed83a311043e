/** Shares one answer among all who ask while it is on its way, and for a while after. A failure is not kept. */
export class RecentAnswers<T> {
  private readonly answers = new Map<string, { readonly answer: Promise<T>; expires: number }>();

  constructor(private readonly keepMs: (answer: T) => number) {}

  get(key: string, ask: () => Promise<T>): Promise<T> {
    const now = Date.now();
    const known = this.answers.get(key);
    if (known && known.expires > now) return known.answer;
    for (const [other, { expires }] of this.answers) if (expires <= now) this.answers.delete(other);

    const entry = { answer: ask(), expires: Infinity };
    this.answers.set(key, entry);
    entry.answer.then(
      (answer) => (entry.expires = Date.now() + this.keepMs(answer)),
      () => this.answers.delete(key),
    );
    return entry.answer;
  }
}
