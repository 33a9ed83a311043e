import type { ObjectReference } from '../../../model/finding';

/** `healthy` is only for what was seen to be so. What may not be read is `unknown`. */
export type Health = 'healthy' | 'progressing' | 'failing' | 'missing' | 'unknown';

export interface ObjectState {
  readonly health: Health;
  /** A few words, such as `0/2 available` or `CrashLoopBackOff, 7 restarts`. */
  readonly state: string;
}

/** One object on the way from the one that was asked about to the one at fault. */
export interface ChainLink extends ObjectState {
  readonly object: ObjectReference;
  /** 0 for the object that was asked about. Its parent is the nearest link above it that is less deep. */
  readonly depth: number;
  /** What it is to its parent. */
  readonly relation?: 'owned' | 'needed' | 'selected' | 'controller';
}
