//! `validate`. Scripts run it in loops, so it is a group of its own, and builds no other verb's flags.

use clap::Subcommand;
use handover_display_core::Result;
use handover_run::Run;

use super::handover::RunDir;
use super::output::{self, Exit, example};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Check a run's markers; exit 0 only when it is complete
    #[command(infer_long_args = true, after_help = example(&["validate --run-dir .omx/artifacts/RUN"]))]
    Validate {
        #[command(flatten)]
        run: RunDir,
        /// Exit 0 even when it is incomplete
        #[arg(long)]
        no_fail: bool,
    },
}

pub(super) fn run(Verb::Validate { run, no_fail }: Verb) -> Result<Exit> {
    let validation = Run::load(&run.run_dir)?.validate();
    output::json(&validation)?;
    Ok(Exit::done_if(validation.complete || no_fail))
}
