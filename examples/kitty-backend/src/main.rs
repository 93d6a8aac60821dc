//! The whole `handover-display` command, with kitty in it.

fn main() -> std::process::ExitCode {
    handover_display::Cli::new().backend(handover_display_kitty::KittyFactory).run()
}
