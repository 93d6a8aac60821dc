//! The rows, under the names that `scripts/bench` takes. Every sample checks its own result.

mod build;
pub(crate) mod detect;
mod growth;
mod handover;
mod hosts;
mod limit;
mod one_shot;
mod rounds;
mod running;
mod terminal;
mod tmux;

use crate::table::Table;

type Measure = fn(&mut Table);

pub(crate) const ROWS: [(&str, Measure); 32] = [
    ("validate", one_shot::validate),
    ("hook", one_shot::hook),
    ("init", one_shot::init),
    ("ready", one_shot::ready),
    ("start", handover::start),
    ("wait", handover::wait),
    ("slow-receivers", handover::slow_receivers),
    ("many-targets", handover::many_targets),
    ("read", tmux::read),
    ("send", tmux::send),
    ("list", tmux::list),
    ("payloads", tmux::payloads),
    ("terminal", terminal::calls),
    ("flow", terminal::flow),
    ("holders", terminal::holders),
    ("detect", detect::detect),
    ("cmux-tui", hosts::cmux_tui),
    ("purplemux", hosts::purplemux),
    ("checkpoint", growth::checkpoint),
    ("compressed", growth::compressed),
    ("sessions", growth::sessions),
    ("ledger", growth::ledger),
    ("runs", growth::runs),
    ("idle", handover::idle),
    ("agents", running::agents),
    ("crowd", running::crowd),
    ("tell", running::tell),
    ("watch", running::watch),
    ("done", rounds::done),
    ("rounds", rounds::waiting),
    ("limit", limit::notice),
    ("build", build::release),
];

/// A program that fills its screen, prints "ready" and stays.
const FULL_SCREEN: [&str; 3] =
    ["sh", "-c", "seq -f 'line %g of what a program has printed so far' 100; echo ready; cat"];
