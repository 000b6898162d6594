main(): int {
    print("off we go");
    while (true) {}
    return 0;
}

#> livelock: main loops for ever, and the program can never end, at line 3
#> 2 main: print("off we go")
#> for ever:
#> 3 main: spin
#> off we go
