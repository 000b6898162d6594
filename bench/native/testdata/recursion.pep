fib(n: int): long {
    if (n < 2) { return n; }
    return fib(n - 1) + fib(n - 2);
}

main(): int {
    print(fib(39));
    return 0;
}
