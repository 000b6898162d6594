# Addresses and their text forms.
import io;

ip(text: String) { print(match (io.IpAddress.parse(text)) { Ok(address) => address.to_string(), Err(error) => $"bad {error.is_invalid_input()}" }); }
socket(text: String) { print(match (io.SocketAddress.parse(text)) { Ok(address) => address.to_string(), else => "bad" }); }

main() {
    print(io.IpAddress.v4(200, 1, 2, 255));                # out: 200.1.2.255
    print((io.IpAddress.loopback_v4(), io.IpAddress.loopback_v6(), io.IpAddress.unspecified_v4())); # out: (127.0.0.1, ::1, 0.0.0.0)
    print(io.IpAddress.v6(0x2001, 0xdb8, 0, 0, 1, 0, 0, 1)); # out: 2001:db8::1:0:0:1
    ip("10.0.0.1");                # out: 10.0.0.1
    ip("::");                      # out: ::
    ip("FE80:0:0:0:0:0:0:00aB");   # out: fe80::ab
    ip("1:0:0:2:0:0:0:3");         # out: 1:0:0:2::3
    ip("1:2:3:4:5:6:7::");         # out: 1:2:3:4:5:6:7:0
    ip("::ffff:102:304");          # out: ::ffff:1.2.3.4
    ip("64:ff9b::1.2.3.4");        # out: 64:ff9b::102:304
    var accepted = 0;
    for (var text in ["", "1.2.3", "1.2.3.4.5", "1.2.3.256", "01.2.3.4", "+1.2.3.4", "1..3.4", " 1.2.3.4", "é", ":", ":::", "1::2::3",
        "1:2:3:4:5:6:7", "1:2:3:4::5:6:7:8", "12345::", "::g", ":1::", "1.2.3.4::", "::1.2.3"]) {
        accepted += io.IpAddress.parse(text).is_ok();
    }
    print(accepted);               # out: 0
    ip("nonsense");                # out: bad true
    socket("127.0.0.1:80");        # out: 127.0.0.1:80
    socket("[0::1]:65535");        # out: [::1]:65535
    socket("127.0.0.1:65536");     # out: bad
    socket("::1:80");              # out: bad
    socket("[1.2.3.4]:80");        # out: bad
    socket("127.0.0.1");           # out: bad
    var address = io.SocketAddress(io.IpAddress.loopback_v6(), 7);
    print((address.port(), address.is_v6(), address == io.SocketAddress.parse("[::1]:7").value())); # out: (7, true, true)
    var seen: HashSet<io.SocketAddress> = [address, address, io.SocketAddress(io.IpAddress.loopback_v6(), 8)];
    print(seen.count);             # out: 2
}
