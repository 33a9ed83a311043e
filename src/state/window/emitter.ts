import { surfaceIfBug } from '../../model/errors';

/** An event whose listeners are independent: one that throws does not keep the others from running. */
export class Emitter<Value = void> {
  private readonly listeners: ((value: Value) => void)[] = [];

  readonly event = (listener: (value: Value) => void): void => void this.listeners.push(listener);

  fire(value: Value): void {
    for (const listener of this.listeners) {
      try {
        listener(value);
      } catch (error) {
        surfaceIfBug(error);
      }
    }
  }
}
