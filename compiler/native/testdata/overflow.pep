# A recursion with a step and a library frame at each level.
import async;

const levels = async.Atomic<int>(0);

descend(items: int[]): int {
    levels.fetch_add(1);
    return items.iterate().any((item: int): bool => descend(items) > item) ? 1 : 0;
}

main(): int { return descend([1]); }
