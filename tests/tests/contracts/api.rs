//! The public API, read from the source. The `unreachable_pub` lint makes every `pub` item public.

use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, Item, TraitItem, Visibility};

use super::*;

/// Crates that are published only because these need them. Of theirs, the brief alone is promised.
const INTERNAL: [&str; 4] = ["crates/agents", "crates/brief", "crates/ledger", "crates/sys"];
const BRIEF: &str = "crates/brief/src/brief.rs";
/// The files of `crates/sys` whose items the core crate shows as its own.
const SHOWN_BY_CORE: [&str; 6] = ["error.rs", "poll.rs", "process/id.rs", "process/run.rs", "shell.rs", "sweep.rs"];
/// And its single items from other files.
const ALSO_SHOWN: [&str; 3] = ["const MAX_REPLY_BYTES", "fn random_token", "mod shell"];

fn text(tokens: impl ToTokens) -> String {
    let tidy =
        [(" ,", ","), (" :: ", "::"), (" : ", ": "), (" < ", "<"), (" >", ">"), ("& ", "&"), (" (", "("), (",)", ")")];
    tidy.iter().fold(tokens.to_token_stream().to_string(), |text, (from, to)| text.replace(from, to))
}

fn has(attributes: &[Attribute], written: &str) -> bool {
    attributes.iter().any(|attribute| text(&attribute.meta) == written)
}

fn is_public(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && !has(attributes, "doc(hidden)")
}

/// A signature without its parameters' names, which no caller depends on.
fn signature(signature: &syn::Signature) -> String {
    let syn::Signature { asyncness, ident, generics, output, .. } = signature;
    let inputs = signature.inputs.iter().map(|input| match input {
        syn::FnArg::Receiver(receiver) => receiver.ty.to_token_stream(),
        syn::FnArg::Typed(typed) => typed.ty.to_token_stream(),
    });
    let bounds = &generics.where_clause;
    text(quote!(#asyncness fn #ident #generics (#(#inputs),*) #output #bounds))
}

fn public_fields(fields: &syn::Fields, all_public: bool) -> Vec<String> {
    let public = fields.iter().filter(|field| all_public || is_public(&field.vis, &field.attrs));
    public.map(|syn::Field { ident, ty, .. }| text(quote!(#ident: #ty))).collect()
}

/// A line for each part. A type that users can build or match whole is also listed whole, since
/// adding to it breaks them.
fn type_lines(head: String, attributes: &[Attribute], parts: Vec<String>, is_closed: bool) -> Vec<String> {
    let derives =
        attributes.iter().filter(|attribute| attribute.path().is_ident("derive")).map(|derive| text(&derive.meta));
    let derived: Vec<_> = derives
        .flat_map(|list| {
            list["derive(".len()..list.len() - 1].split(", ").map(|name| format!("derive {name}")).collect::<Vec<_>>()
        })
        .collect();
    let whole = (is_closed && !has(attributes, "non_exhaustive")).then(|| format!("exactly {{{}}}", parts.join(", ")));
    let lines = parts.iter().chain(&derived).chain(&whole).map(|part| format!("{head}: {part}"));
    lines.chain([head.clone()]).collect()
}

fn item_lines(item: &Item, public_types: &BTreeSet<String>) -> Vec<String> {
    match item {
        Item::Fn(item) if is_public(&item.vis, &item.attrs) => vec![signature(&item.sig)],
        Item::Const(item) if is_public(&item.vis, &item.attrs) => {
            vec![format!("const {}: {}", item.ident, text(&item.ty))]
        }
        Item::Type(item) if is_public(&item.vis, &item.attrs) => {
            vec![format!("type {}{} = {}", item.ident, text(&item.generics), text(&item.ty))]
        }
        Item::Mod(item) if is_public(&item.vis, &item.attrs) => vec![format!("mod {}", item.ident)],
        Item::Use(item) if is_public(&item.vis, &item.attrs) => exported_names(&item.tree),
        Item::Struct(item) if is_public(&item.vis, &item.attrs) => {
            let fields = public_fields(&item.fields, false);
            let is_closed = fields.len() == item.fields.len();
            type_lines(format!("struct {}{}", item.ident, text(&item.generics)), &item.attrs, fields, is_closed)
        }
        Item::Enum(item) if is_public(&item.vis, &item.attrs) => {
            let variant = |variant: &syn::Variant| match public_fields(&variant.fields, true) {
                fields if has(&variant.attrs, "non_exhaustive") => {
                    fields.iter().map(|field| format!("{}({field}, ..)", variant.ident)).collect()
                }
                fields => {
                    vec![format!("{}({})", variant.ident, fields.join(", ")).replace("()", "").replace("(: ", "(")]
                }
            };
            type_lines(
                format!("enum {}", item.ident),
                &item.attrs,
                item.variants.iter().flat_map(variant).collect(),
                true,
            )
        }
        Item::Trait(item) if is_public(&item.vis, &item.attrs) => {
            let methods = || {
                item.items
                    .iter()
                    .filter_map(|member| if let TraitItem::Fn(method) = member { Some(method) } else { None })
            };
            let required: Vec<_> = methods()
                .filter(|method| method.default.is_none())
                .map(|method| method.sig.ident.to_string())
                .collect();
            let parts = methods().map(|method| signature(&method.sig)).chain([format!(
                "requires {} and exactly {}",
                text(&item.supertraits),
                required.join(", ")
            )]);
            parts.map(|part| format!("trait {}: {part}", item.ident)).collect()
        }
        Item::Impl(item) if text(&item.self_ty).split('<').next().is_some_and(|name| public_types.contains(name)) => {
            let owner = text(&item.self_ty);
            if let Some((_, implemented, _)) = &item.trait_ {
                return vec![format!("impl {owner}: {}", text(implemented))];
            }
            let method = |member: &ImplItem| match member {
                ImplItem::Fn(method) if is_public(&method.vis, &method.attrs) => {
                    Some(format!("impl {owner}: {}", signature(&method.sig)))
                }
                _ => None,
            };
            item.items.iter().filter_map(method).collect()
        }
        _ => Vec::new(),
    }
}

fn exported_names(tree: &syn::UseTree) -> Vec<String> {
    match tree {
        syn::UseTree::Path(path) => exported_names(&path.tree),
        syn::UseTree::Group(group) => group.items.iter().flat_map(exported_names).collect(),
        other => vec![format!("exports {}", text(other))],
    }
}

fn api_of(package: &str, sources: &[PathBuf]) -> Vec<String> {
    let parse = |path: &PathBuf| syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items;
    // Re-exports on the way to the crate's root are its own business.
    let in_file = |path: &PathBuf| {
        let is_root = path.ends_with("lib.rs") || path.ends_with("process/mod.rs");
        parse(path).into_iter().filter(move |item| is_root || !matches!(item, Item::Use(_)))
    };
    let items: Vec<_> = sources
        .iter()
        .filter(|path| path.extension().is_some_and(|end| end == "rs") && !path.ends_with("schemas.rs"))
        .flat_map(in_file)
        .collect();
    let public_type = |item: &Item| match item {
        Item::Struct(item) if is_public(&item.vis, &item.attrs) => Some(item.ident.to_string()),
        Item::Enum(item) if is_public(&item.vis, &item.attrs) => Some(item.ident.to_string()),
        _ => None,
    };
    let public_types = items.iter().filter_map(public_type).collect();
    items.iter().flat_map(|item| item_lines(item, &public_types)).map(|line| format!("{package}: {line}")).collect()
}

#[test]
fn the_released_api_is_all_still_there() {
    let mut lines: BTreeSet<_> = api_of("crates/brief", &[repository().join(BRIEF)]).into_iter().collect();
    lines.extend(api_of("crates/core", &SHOWN_BY_CORE.map(|file| repository().join("crates/sys/src").join(file))));
    let loose =
        api_of("crates/core", &["lib.rs", "token.rs"].map(|file| repository().join("crates/sys/src").join(file)));
    lines.extend(loose.into_iter().filter(|line| ALSO_SHOWN.iter().any(|item| line.contains(item))));
    for group in ["crates", "adapters"] {
        for folder in std::fs::read_dir(repository().join(group)).unwrap().flatten() {
            let package = format!("{group}/{}", folder.file_name().display());
            if !INTERNAL.contains(&package.as_str()) {
                lines.extend(api_of(&package, &files_under(&folder.path().join("src"))));
            }
        }
    }
    assert_promises_kept("api.txt", &lines);
}
