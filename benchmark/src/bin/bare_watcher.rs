//! The floor for `wait`: watches the folder that it is given, and exits on the first event.

// Exiting from the event's own thread is the least that a watcher can do.
#![allow(clippy::exit, clippy::print_stdout)]

use notify::{RecursiveMode, Watcher};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: bare-watcher FOLDER")?;
    let mut watcher =
        notify::recommended_watcher(|event: notify::Result<notify::Event>| std::process::exit(event.is_err().into()))?;
    watcher.watch(folder.as_ref(), RecursiveMode::NonRecursive)?;
    println!("watching");
    loop {
        std::thread::park();
    }
}
