use std::sync::{mpsc, Mutex};
use std::{thread, time::Duration};

static LEDGER: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn audit() -> u64 {
    *LEDGER.lock().unwrap() // at lock
}

fn main() {
    let (locked, is_locked) = mpsc::channel();
    let holder = thread::spawn(move || {
        thread::sleep(Duration::from_millis(50));
        let _guard = LEDGER.lock().unwrap();
        locked.send(()).unwrap();
        thread::sleep(Duration::from_millis(200));
    });
    is_locked.recv().unwrap();
    println!("{}", audit());
    holder.join().unwrap();
}
