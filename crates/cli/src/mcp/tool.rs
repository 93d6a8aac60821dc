//! A tool: how it is listed, how its arguments are read, and the form of its result.

use std::pin::Pin;
use std::sync::Arc;

use handover_display_core::{Error, Result};
use rmcp::model::{CallToolResult, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ops::{App, Failure, redacted};

type Work = Pin<Box<dyn Future<Output = Result<CallToolResult>>>>;

/// What a tool can do to the user's machine. Clients decide by it whether to ask first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    /// Writes our own files or marks a tab, and loses nothing.
    Records,
    /// Starts programs, types into them or closes their tabs.
    Acts,
}

// The input of a tool that takes none. A doc comment would become part of its schema.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Clone)]
pub(super) struct Tool {
    pub(super) listing: rmcp::model::Tool,
    run: Arc<dyn Fn(App, JsonObject) -> Work + Send + Sync>,
}

/// Defines `tools()`. A tool's doc comment is what a model reads of it.
macro_rules! tools {
    ($($(#[doc = $about:literal])+ $name:ident: $effect:ident => $run:expr;)+) => {
        pub(super) fn tools() -> Vec<super::Tool> {
            vec![$(super::Tool::new(stringify!($name), super::Effect::$effect, concat!($($about),+).trim(), $run)),+]
        }
    };
}
pub(super) use tools;

impl Tool {
    pub(super) fn new<I: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        effect: Effect,
        about: &'static str,
        run: impl AsyncFn(&App, I) -> Result<CallToolResult> + Copy + Send + Sync + 'static,
    ) -> Self {
        let hints = ToolAnnotations::new()
            .read_only(effect == Effect::Reads)
            .destructive(effect == Effect::Acts)
            .open_world(effect == Effect::Acts);
        Self {
            listing: rmcp::model::Tool::new(name, about, JsonObject::new()).with_input_schema::<I>().annotate(hints),
            run: Arc::new(move |app, arguments| Box::pin(async move { run(&app, parse(&arguments)?).await })),
        }
    }

    /// A failure is a result too, so that the model reads it.
    pub(super) async fn call(&self, app: App, mut arguments: JsonObject) -> CallToolResult {
        // Models write null, or an empty text, for what they leave out.
        let required = self.listing.input_schema.get("required").and_then(Value::as_array);
        let is_required = |name: &String| required.is_some_and(|names| names.iter().any(|known| known == name));
        arguments.retain(|name, value| !value.is_null() && (value != "" || is_required(name)));
        let work = async {
            self.check_names(&arguments)?;
            (self.run)(app, arguments).await
        };
        work.await.unwrap_or_else(|error| failure(&error))
    }

    /// A misspelt argument would drop a part of the brief in silence.
    fn check_names(&self, arguments: &JsonObject) -> Result<()> {
        let properties = self.listing.input_schema.get("properties").and_then(Value::as_object);
        let known: Vec<&str> = properties.into_iter().flat_map(JsonObject::keys).map(String::as_str).collect();
        let Some(name) = arguments.keys().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
        let hint = format!("it takes [{}]", known.join(", "));
        Err(Error::invalid(format!("{} has no argument {name:.80?}", self.listing.name), hint))
    }
}

fn parse<I: DeserializeOwned>(arguments: &JsonObject) -> Result<I> {
    let read = |arguments| serde_json::from_value::<I>(Value::Object(arguments)).map_err(|error| error.to_string());
    read(arguments.clone()).map_err(|fault| {
        // serde does not say whose value is wrong: it is the one that gives the same fault alone.
        let mut alone = arguments.iter().map(|(name, value)| (name, [(name.clone(), value.clone())]));
        let culprit = alone.find(|(_, one)| read(one.iter().cloned().collect()).is_err_and(|its| its == fault));
        let culprit = culprit.filter(|_| !fault.starts_with("missing field"));
        let place = culprit.map(|(name, _)| format!("`{name}`: ")).unwrap_or_default();
        Error::invalid(format!("{place}{fault:.300}"), "follow the tool's input schema")
    })
}

/// The document that the verb prints with `--json`, as text and as structured content.
pub(super) fn reply(document: &impl Serialize, succeeded: bool) -> Result<CallToolResult> {
    let value = serde_json::to_value(document).map_err(|error| Error::io("write JSON", &error.into()))?;
    Ok(if succeeded { CallToolResult::structured(value) } else { CallToolResult::structured_error(value) })
}

pub(super) fn failure(error: &Error) -> CallToolResult {
    CallToolResult::structured_error(serde_json::to_value(Failure { error: &redacted(error) }).unwrap_or_default())
}
