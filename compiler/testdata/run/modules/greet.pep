export announce(text: String): int {
    print(text);
    return 1;
}

export const imported = announce("imported first");
export const LIMIT = 4;
