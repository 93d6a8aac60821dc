//! Hands a task to the scripted `demo` receiver, and prints each step.

use handover_display_core::{Context, Registry};
use handover_display_tmux::TmuxFactory;
use handover_run::{Brief, Event, Handover, LaunchOptions, Outcome, Request};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
    let helper = context.which("handover-display").ok_or("put handover-display on PATH: receivers answer with it")?;
    let handover = Handover::new(context, Registry::new().with(TmuxFactory)?, helper)?.on_event(|event| match event {
        Event::Run { dir, .. } => println!("run: {}", dir.display()),
        Event::Launching { target, command, .. } => println!("launching {target}: {command}"),
        Event::Target { target, state, .. } => println!("{target} is {}", state.as_str()),
        Event::Warning(warning) => println!("warning: {warning}"),
        _ => {}
    });

    let mut brief = Brief::new("Fix the importer");
    brief.remaining_steps.push("Make the parser accept empty lines".to_owned());
    let mut request = Request::new(brief);
    request.targets.push("demo".to_owned());

    let report = handover.start(&request, &LaunchOptions::default()).await?;
    if report.outcome != Outcome::Complete {
        return Err(format!("{:?}; to continue: {}", report.outcome, report.next.unwrap_or_default()).into());
    }
    for attach in report.validation.targets.values().filter_map(|target| target.attach.as_ref()) {
        println!("to see it: {attach}");
    }
    Ok(())
}
