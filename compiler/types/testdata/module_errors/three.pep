export extend int {
    thrice(): int { return this * 3; }
    var half: int { get { return this / 2; } }
}
