// main waits for a channel and then for a mutex, and lasts until its input ends.
use std::sync::{mpsc, Mutex};
use std::{fs, io, thread, time::Duration};

static LEDGER: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn audit() -> u64 {
    *LEDGER.lock().unwrap() // at lock
}

// Returns once main sleeps in a futex call.
fn await_main() {
    let futex = if cfg!(target_arch = "x86_64") { "202 " } else { "98 " };
    while !fs::read_to_string("/proc/self/syscall").unwrap().starts_with(futex) {
        thread::sleep(Duration::from_millis(1));
    }
}

fn main() {
    let (locked, is_locked) = mpsc::channel();
    let holder = thread::spawn(move || {
        await_main();
        let _guard = LEDGER.lock().unwrap();
        locked.send(()).unwrap();
        await_main();
    });
    is_locked.recv().unwrap();
    println!("{}", audit());
    holder.join().unwrap();
    io::stdin().read_line(&mut String::new()).unwrap();
}
