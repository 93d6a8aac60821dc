//! The `handover-display` command.

fn main() -> std::process::ExitCode {
    handover_display::Cli::new().run()
}
