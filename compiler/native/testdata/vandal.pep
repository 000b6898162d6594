# Changes every file of a folder and uses a port that is taken, both of which the
# environment names. Only a simulated run can do all that this expects.
import io;
import os;

main() {
    var folder = io.Path(os.environment("FOLDER").value());
    expect_equal(io.File.read_to_string(folder.join("read")).value(), "real read");
    io.File.write_text(folder.join("replaced"), "changed").value();
    io.OpenOptions().append(true).open(folder.join("extended")).value().print("!").value();
    expect_equal(io.File.read_to_string(folder.join("extended")).value(), "real extended!");
    io.File.rename(folder.join("moved"), folder.join("elsewhere")).value();
    expect_equal(io.File.read_to_string(folder.join("elsewhere")).value(), "real moved");
    io.File.remove(folder.join("removed")).value();
    expect_false(folder.join("removed").exists() || folder.join("moved").exists());
    io.File.write_text(folder.join("created"), io.File.stdin().read_string().value()).value();
    expect_equal(io.File.read_to_string(folder.join("created")).value(), "input");

    var address = io.SocketAddress.parse(os.environment("ADDRESS").value()).value();
    expect_true(io.TcpStream.connect(address).error().is_connection_refused());
    var listener = io.TcpListener.bind(address).value();
    io.TcpStream.connect(address).value().write_all("hello").value();
    print(listener.accept().value().0.read(Array<u8>(), 1).value());
}
