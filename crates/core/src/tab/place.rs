//! Creating a surface: beside the caller's proven tab if that was asked for and can be done, or else as a tab.

use super::host::Host;
use crate::launch::{LogFile, TabRecord, TabSpec};
use crate::{Error, ErrorKind, Probe, Result, Surface, SurfaceSpec};

/// After any other failure the split may exist, and a tab would be a second one.
const OPENED_NOTHING: [ErrorKind; 4] =
    [ErrorKind::Refused, ErrorKind::Gone, ErrorKind::Unsupported, ErrorKind::InvalidInput];

/// Refuses what the host cannot do, before a tab is opened or replaced.
pub(super) fn require_abilities(host: &Host, spec: &TabSpec) -> Result<()> {
    if spec.log.is_some() && !host.info().capabilities.log {
        return Err(Error::new(ErrorKind::Unsupported, format!("the backend {} keeps no logs", host.info().name))
            .with_hint("use the backend `tmux` or `terminal`, or have the program write the file itself"));
    }
    Ok(())
}

/// The launch script prints nothing until it is released, so a log that begins here has the first byte.
pub(super) async fn place(host: &Host, spec: &TabSpec, command: Vec<String>) -> Result<TabRecord> {
    let file = spec.log.as_deref().map(LogFile::create).transpose()?;
    let mut record = create(host, spec, command).await?;
    let Some(file) = file else { return Ok(record) };
    match host.call("log", host.backend.start_log(&record.surface, file.path)).await {
        Ok(writer) => record.log = Some(file.written_by(writer)),
        Err(error) => {
            // If this fails too, the script ends by itself, as it is never released.
            let _ = host.call("close", host.backend.close(&record.surface)).await;
            return Err(error);
        }
    }
    Ok(record)
}

async fn create(host: &Host, spec: &TabSpec, command: Vec<String>) -> Result<TabRecord> {
    let mut request = SurfaceSpec::new(spec.shown_title(), &spec.cwd, command);
    (request.workspace, request.agent) = (spec.workspace.clone(), spec.agent.clone());
    let mut why_no_split = None;
    if let Some(side) = spec.split {
        why_no_split = Some(match tab_to_split(host).await {
            Err(why) => why,
            Ok(own) => match host.call("split", host.backend.create_split(&own, side, &request)).await {
                Ok(created) => return Ok(TabRecord::new(spec, created, None)),
                Err(error) if OPENED_NOTHING.contains(&error.kind()) => error.message().to_owned(),
                Err(error) => return Err(error),
            },
        });
    }
    let created = host.call("create", host.backend.create_surface(&request)).await?;
    if let Some(why) = created.why_unseen.as_ref().filter(|_| spec.needs_its_window) {
        host.call("close", host.backend.close(&created.surface)).await?;
        return Err(Error::new(ErrorKind::Refused, format!("it must not start unseen, and no window opened: {why}"))
            .with_hint(format!("mend that, or pass --backend {} to allow it", host.info().name)));
    }
    Ok(TabRecord::new(spec, created, why_no_split))
}

/// The caller's own tab on this host, or why there is none to split.
async fn tab_to_split(host: &Host) -> Result<Surface, String> {
    let name = &host.info().name;
    if !host.info().capabilities.split {
        return Err(format!("{name} has no splits"));
    }
    let finding = host.probe().await.map_err(|error| error.to_string())?;
    match (finding.own_tab(), &finding.probe, &finding.proof) {
        (Some(own), ..) => Ok(own.clone()),
        (_, Probe::Attached { .. }, Err(why)) => Err(format!("the caller's tab is not proven: {why}")),
        _ => Err(format!("the caller is in no tab of {name}")),
    }
}
