//! Links the command so that it starts sooner on Linux.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // With musl the program is static already.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // At a fixed address, the loader has not some 20,000 pointers to patch. The stack, the heap and the libraries
        // still get random ones.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library fewer to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
