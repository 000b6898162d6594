# The random, text and os modules.
import os;
import random;
import [Ascii, Utf16, Utf8] from text;

hex(bytes: u8[]): String { return bytes.iterate().fold("", (digits, b) => digits + $"{b:02x}"); }

# The expected draws come from a separate implementation of xoshiro256**.
randomness() {
    var dice = random.Generator(42);
    print($"{dice.next_ulong()} {dice.next_ulong()}"); # out: 1546998764402558742 6990951692964543102
    print($"{dice.next_int(-3..>3)} {dice.next_double()} {dice.next_bool()} {dice.choose([10, 20, 30])}"); # out: 2 0.9246929453253876 true 10
    var letters = ["a", "b", "c", "d", "e"];
    dice.shuffle(letters);
    print("".join(letters)); # out: acbde

    random.shuffle(letters);
    letters.sort();
    random.next_bool();
    random.secure_ulong();
    print($"{"".join(letters)} {random.choose([7])} {random.next_int(4..5)} {1.0 > random.next_double()} {random.bytes(3).count}"); # out: abcde 7 4 true 3
    print(random.next_ulong() == random.next_ulong()); # out: false
}

encodings() {
    var sample = "aé€\u{1F600}";
    print($"{hex(Utf8.encode(sample))} {Utf8.decode(sample.bytes()).value() == sample} {Utf8.find_invalid(sample).is_empty()}"); # out: 61c3a9e282acf09f9880 true true
    var broken: u8[] = [0x61, 0xe2, 0x82, 0x62, 0xc0];
    print($"{Utf8.is_valid(broken)} {Utf8.decode(broken).is_empty()} {hex(Utf8.decode_lossy(broken).bytes())} {Utf8.code_point_at(sample, 3)}"); # out: false true 61efbfbd62efbfbd (8364, 3)
    var absent: u8[] = __null;
    print(Utf8.is_valid(absent)); # out: true
    print($"{hex(Utf16.encode(sample))} {hex(Utf16.encode("é", true))} {Utf16.decode(Utf16.encode(sample, true), true).value() == sample}"); # out: 6100e900ac203dd800de 00e9 true
    print($"{Utf16.decode([0x3d, 0xd8]).is_empty()} {hex(Utf16.decode_lossy([0x61, 0, 0x62]).bytes())}"); # out: true 61efbfbd
    print($"{Ascii.is_ascii(sample)} {Ascii.encode(sample).is_empty()} {hex(Ascii.encode("ab").value())} {hex(Ascii.encode_lossy(sample))}"); # out: false true 6162 613f3f3f
    print($"{Ascii.decode([0x61]).value()} {Ascii.decode(broken).is_empty()} {Ascii.decode_lossy(broken).length}"); # out: a true 5
}

clocks() {
    var span = os.Duration.from_seconds(2) + os.Duration.from_milliseconds(500);
    print($"{span.seconds()} {span.milliseconds()} {span.microseconds()} {span.nanoseconds()} {span.seconds_fraction()}"); # out: 2 2500 2500000 2500000000 2.5
    print($"{span * 2} {span / 2000000} {span - span} {os.Duration.from_microseconds(15050)} {os.Duration.from_nanoseconds(40)}"); # out: 5s 1.25µs 0s 15.05ms 40ns
    var start = os.Instant.now();
    print($"{start + span - start} {start + span - span == start} {start < start + span} {start.elapsed() >= os.Duration()}"); # out: 2.5s true true true
}

main(): int {
    randomness();
    encodings();
    clocks();
    return 0;
}
