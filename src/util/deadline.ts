// A bound on synchronous work. Long loops ask whether it has passed, since nothing can interrupt them.

export class DeadlinePassed extends Error {}

let deadline = Infinity;

export function withDeadline<T>(milliseconds: number, work: () => T): T {
  deadline = performance.now() + milliseconds;
  try {
    return work();
  } finally {
    deadline = Infinity;
  }
}

export function checkDeadline(): void {
  if (deadline !== Infinity && performance.now() > deadline) throw new DeadlinePassed();
}
