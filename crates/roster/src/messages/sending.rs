//! Sending a message once, however often its sender is killed and run again.

use std::path::Path;
use std::time::Instant;

use handover_agents::live::{Address, Channel, Fate, State, Turns};
use handover_sys::files::{self, Owner};
use handover_sys::process::{Life, ProcessId};
use handover_sys::token::{random_bytes, random_token};
use handover_sys::{Error, ErrorKind, Held, Lock, Poll, Result};

use super::call::Call;
use super::following::Sent;
use super::in_flight::{InFlight, Pending};
use super::progress::may_pass;
use super::record::{self, Record, Stage, VERSION};
use super::{Message, Recipient, Told};
use crate::member::Member;
use crate::site::Site;

/// Sends `message` unless its id has been sent, and follows it. `recipient` is absent if that agent has ended.
pub(crate) async fn tell<R: Recipient + Send>(
    site: &Site,
    recipient: Option<&mut R>,
    message: &Message,
    called: &str,
) -> Result<Told> {
    message.check()?;
    if message.wait && recipient.as_ref().is_some_and(|recipient| recipient.runs_caller()) {
        let hint = "leave out --wait, or name another agent";
        return Err(Error::invalid("that agent runs this command, so it cannot answer before the command ends", hint));
    }
    let id = message.id.clone().map_or_else(random_token, Ok)?;
    let mut call = Call::new(site, recipient, message, id);
    let own_turn = hold(&record::folder(site, &call.id)?, &call.deadline, "another call is sending that id").await?;
    let sent = match Record::load(site, &call.id)? {
        Some(earlier) => resume(&mut call, earlier).await?,
        None => begin(&mut call, called).await?,
    };
    match sent {
        Ok(sent) => {
            drop(own_turn);
            Ok(call.follow(sent).await)
        }
        Err(told) => Ok(told),
    }
}

/// The inner error is the outcome of a message that was held up, and not sent.
async fn begin<R: Recipient + Send>(call: &mut Call<'_, R>, called: &str) -> Result<Result<Sent, Told>> {
    let address = match address_when_started(call).await? {
        Ok(address) => address,
        Err(told) => return Ok(Err(told)),
    };
    let (site, is_awaited) = (call.site, call.message.wait);
    let record = Record {
        version: VERSION,
        id: call.id.clone(),
        called: called.to_owned(),
        agent: call.name.clone(),
        address,
        key: uuid::Builder::from_random_bytes(random_bytes()?).into_uuid().to_string(),
        mark: 0,
        text: call.message.text.clone(),
        is_awaited,
        stage: Stage::Sending { courier: None },
    };
    let channel = record.channel(site)?;
    send(call, record, channel).await
}

async fn address_when_started<R: Recipient + Send>(call: &mut Call<'_, R>) -> Result<Result<Address, Told>> {
    loop {
        let refusal = match call.member().map(Member::address) {
            Some(Ok(address)) => return Ok(Ok(address)),
            Some(Err(refusal)) => refusal,
            None => return Err(has_exited(&call.name)),
        };
        let state = call.observe().await;
        let may_open = call.member().is_some_and(Member::is_starting);
        match state {
            State::Exited => return Err(has_exited(&call.name)),
            _ if call.member().is_some_and(|member| member.address().is_ok()) => {}
            _ if !may_open => return Err(refusal),
            _ => {
                if let Some(told) = call.pause_unsent(state == State::Waiting, "it has not finished starting").await {
                    return Ok(Err(told));
                }
            }
        }
    }
}

/// Goes on with a message that has a record.
async fn resume<R: Recipient + Send>(call: &mut Call<'_, R>, mut record: Record) -> Result<Result<Sent, Told>> {
    let conflict = |what: String| {
        let message = format!("the id {:?} was used {what}, so nothing was sent", call.id);
        Err(Error::new(ErrorKind::Conflict, message).with_hint("give a new message a new id"))
    };
    if record.text != call.message.text {
        return conflict("for another text".into());
    }
    // A receiver is still listed for a moment after its agent has ended, and for as long as a wrapper lasts.
    let is_left_over = |member: &Member| member.found.is_none() && member.seen.name == record.agent;
    if call.member().is_some_and(is_left_over) && record.address.process.life() == Life::Ended {
        call.recipient = None;
    }
    if let Some(member) = call.member()
        && member.process.id != record.address.process
        && member.seen.session_id.as_ref() != Some(&record.address.session)
    {
        return conflict(format!("for another agent, {}", record.agent));
    }
    if call.recipient.is_none() {
        call.name.clone_from(&record.agent);
    }
    let mut channel = record.channel(call.site)?;
    let Stage::Sending { courier } = record.stage.clone() else { return Ok(Ok(Sent { record, channel, turn: None })) };
    if has_left_no_trace(&record, channel.as_mut(), courier, &call.deadline).await? {
        if !record.address.process.is_running() {
            return Err(has_exited(&call.name));
        }
        return send(call, record, channel).await;
    }
    record.stage = Stage::Sent;
    record.save(call.site)?;
    Ok(Ok(Sent { record, channel, turn: None }))
}

/// Whether it is certain that a message whose sender was killed did not go out.
async fn has_left_no_trace(
    record: &Record,
    channel: &mut dyn Channel,
    courier: Option<ProcessId>,
    deadline: &Poll,
) -> Result<bool> {
    let mut absent_since = None;
    loop {
        let (is_carried, asked) = (courier.as_ref().is_some_and(ProcessId::is_running), Instant::now());
        match channel.fate(record.message()).await {
            Ok(Fate::NoTrace) if is_carried => {}
            Ok(Fate::NoTrace) if asked - *absent_since.get_or_insert(asked) >= channel.habits().trace_time => {
                return Ok(true);
            }
            Ok(Fate::NoTrace) => {}
            Ok(_) => return Ok(false),
            Err(error) if may_pass(&error) => absent_since = None,
            Err(error) => return Err(error),
        }
        if !deadline.again().await {
            let message =
                "an earlier call with that id was cut off, and it is not yet known whether it sent the message";
            return Err(Error::new(ErrorKind::Timeout, message).with_hint("repeat this call, with a longer timeout"));
        }
    }
}

async fn send<R: Recipient + Send>(
    call: &mut Call<'_, R>,
    mut record: Record,
    mut channel: Box<dyn Channel>,
) -> Result<Result<Sent, Told>> {
    let site = call.site;
    let turn = match channel.habits().turns {
        Turns::Shared | Turns::Joined => match wait_for_turn(call, &record).await? {
            Ok(turn) => Some(turn),
            Err(told) => return Ok(Err(told)),
        },
        Turns::Own => None,
    };
    let opened = channel.open().await?;
    (record.mark, record.stage) = (opened.mark, Stage::Sending { courier: opened.courier });
    record.save(site)?;
    InFlight::note(site, &record)?;
    match channel.send(record.message()).await {
        Ok(()) => record.advance(site, Stage::Sent),
        // The agent's records will tell.
        Err(error) if error.may_have_arrived() => {}
        Err(error) => return record.remove(site).and(Err(error)),
    }
    Ok(Ok(Sent { record, channel, turn }))
}

/// Waits until this message would not share a turn with the one before, if the reply of either is waited for.
async fn wait_for_turn<R: Recipient + Send>(call: &mut Call<'_, R>, record: &Record) -> Result<Result<Held, Told>> {
    let folder = call.site.folder_of(&record.address.process)?;
    files::make_folder(&folder, Owner::Us)?;
    let mut ahead: Option<InFlight> = None;
    loop {
        let mut pending = Some(Pending::ItsTurn);
        if let Some(turn) = Lock::existing(&folder).try_take()? {
            let latest = InFlight::to(call.site, &record.address.process)
                .filter(|latest| latest.record.id != record.id && (latest.record.is_awaited || record.is_awaited));
            // The one that has been asked before remembers how far it has read.
            ahead =
                ahead.filter(|it| latest.as_ref().is_some_and(|latest| latest.record.id == it.record.id)).or(latest);
            pending = match &mut ahead {
                Some(ahead) => ahead.pending().await,
                None => None,
            };
            let must_end = ahead.as_ref().is_some_and(InFlight::needs_whole_turn);
            if pending.is_none() || pending == Some(Pending::ItsReply) && !must_end {
                return Ok(Ok(turn));
            }
        }
        let state = call.observe().await;
        if state == State::Exited {
            return Err(has_exited(&call.name));
        }
        let is_blocked = state == State::Waiting || pending == Some(Pending::OnAPerson);
        if let Some(told) =
            call.pause_unsent(is_blocked, "an earlier message still waits, and would share its turn").await
        {
            return Ok(Err(told));
        }
    }
}

async fn hold(folder: &Path, deadline: &Poll, why_not: &str) -> Result<Held> {
    let busy = || Error::new(ErrorKind::Conflict, why_not).with_hint("repeat this call once that one has ended");
    loop {
        files::make_folder(folder, Owner::Us)?;
        let held = Lock::existing(folder).wait(deadline.remaining()).await;
        // The `prune` that we waited for may have removed it.
        if folder.exists() {
            return held?.ok_or_else(busy);
        }
    }
}

fn has_exited(name: &str) -> Error {
    Error::new(ErrorKind::Gone, format!("{name} has exited, so nothing was sent"))
        .with_hint("`agents` lists those that run")
}
