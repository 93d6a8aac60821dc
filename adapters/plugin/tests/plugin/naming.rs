//! A plugin runs only when it is named.

use handover_display_core::*;
use handover_display_plugin::PluginFactory;
use handover_display_testkit::Sandbox;

use crate::{context, plugin, starts};

const AVAILABLE: &str = r#"read -r request
    echo '{"protocol":1,"id":1,"result":{"status":"available","reason":"here","capabilities":{}}}'; wait"#;

fn registry(context: &Context) -> Registry {
    let context = context.clone();
    Registry::new().with_lookup(move |name| PluginFactory::find(&context, name))
}

#[tokio::test]
async fn a_plugin_on_the_path_takes_no_part_until_it_is_named() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, AVAILABLE);
    let context = context(&sandbox);
    let registry = registry(&context);
    assert_eq!(registry.probe(&context).await, []);
    assert_eq!(registry.probe_for(&context, &Preference::backend(Some("other"))).await, []);
    assert_eq!(registry.select(&context).await.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(starts(&sandbox), 0);

    let preference = Preference::backend(Some("test"));
    let findings = registry.probe_for(&context, &preference).await;
    assert_eq!(select(&findings, &preference).winner, Ok(("test".to_owned(), Tier::Explicit)));
    let by_variable = registry.select(&context.clone().with_var("HANDOVER_BACKEND", "test")).await;
    assert_eq!(by_variable.unwrap().info().name, "test");
    registry.tab(&context, &Surface::new("test", ServerId::new("s"), "1", "")).await.unwrap();
    assert_eq!(starts(&sandbox), 4);
}

#[tokio::test]
async fn a_plugin_never_shadows_a_registered_backend() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, AVAILABLE);
    let context = context(&sandbox);
    let registry = registry(&context).with(PluginFactory::new("test", sandbox.path("missing"))).unwrap();
    assert_eq!(registry.probe_for(&context, &Preference::backend(Some("test"))).await.len(), 1);
    assert!(registry.connect(&context, "test", None).await.is_err());
    assert_eq!(starts(&sandbox), 0);
}

#[test]
fn neither_a_name_nor_a_relative_path_entry_leads_to_another_program() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, AVAILABLE);
    sandbox.script("handover-display-backend-Test Two", "");
    sandbox.write("bin/handover-display-backend-folder/file", "");
    sandbox.write("bin/handover-display-backend-text", "");
    let context = context(&sandbox);
    for name in ["folder/../sh", "folder", "text", "Test Two", ""] {
        assert_eq!(registry(&context).factory(name).err().unwrap().kind(), ErrorKind::InvalidInput, "{name}");
    }
    assert!(PluginFactory::find(&context, "folder/../sh").is_none());
    let in_its_folder = context.with_cwd(sandbox.path("bin")).with_var("PATH", ".::../bin");
    assert!(PluginFactory::find(&in_its_folder, "test").is_none());
}
