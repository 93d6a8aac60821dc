//! Links the command at a fixed address on Linux.
//!
//! The loader would otherwise patch some 20,000 pointers at each start, which takes a quarter of a short verb's time.
//! The stack, the heap and the libraries still get random addresses.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // With musl the program is static, and the compiler picks start-up code that needs the other kind.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
