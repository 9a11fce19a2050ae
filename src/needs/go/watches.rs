//! The types that controller-runtime is told to watch.

use tree_sitter::Node;

use super::Program;
use super::file::ParsedFile;
use super::syntax::{arguments, descendants, field, unwrapped};
use crate::needs::{Evidence, Need, Needs, OwnedRule, Reach};

/// Methods of the controller builder whose first argument is an object or, in old releases, a
/// `source.Kind`.
const TAKE_AN_OBJECT: [&str; 4] = ["For", "Owns", "Watches", "WatchesMetadata"];

/// Methods that count only when they are given a `source.Kind`. `Watch` is a common name for other
/// things, and a raw source may be a channel.
const TAKE_A_SOURCE: [&str; 2] = ["Watch", "WatchesRawSource"];

/// Adds a need for each watch in one file to `found`, and counts those whose type is unknown.
pub fn collect<'a>(program: &Program<'a>, file: &ParsedFile<'a>, found: &mut Needs) {
    for object in descendants(file.root()).filter_map(|node| watched_object(file, node)) {
        match need_to_watch(program, file, object) {
            Some(need) => found.needs.push(need),
            None => found.unresolved_watches += 1,
        }
    }
}

fn need_to_watch(program: &Program, file: &ParsedFile, object: Node) -> Option<Need> {
    let kind = file.type_of(object)?;
    let resource = program.resource_of(kind)?;
    let reach = if resource.is_cluster_scoped {
        Reach::Cluster
    } else {
        Reach::Watched
    };
    Some(Need {
        rule: OwnedRule {
            // An informer lists the objects, and then watches for changes to them.
            verbs: vec!["list".into(), "watch".into()],
            groups: vec![resource.group],
            resources: vec![resource.plural],
            ..OwnedRule::default()
        },
        evidence: Evidence::Watch(kind.name.to_owned()),
        reach,
        place: file.place(object),
    })
}

/// The expression for the object that `call` watches, if it is a call that starts a watch.
fn watched_object<'t>(file: &ParsedFile, call: Node<'t>) -> Option<Node<'t>> {
    let callee = field(call, "function")?;
    let method = file.field_text(callee, "field")?;
    let takes_an_object = TAKE_AN_OBJECT.contains(&method);
    if !takes_an_object && !TAKE_A_SOURCE.contains(&method) {
        return None;
    }
    if is_on_webhook_builder(file, callee) {
        return None;
    }

    let argument = unwrapped(*arguments(call).first()?);
    // In old releases: `&source.Kind{Type: object}`.
    if is_from_source_package(file, argument, "type") {
        return file.value_in_literal(argument, "Type");
    }
    // In later ones: `source.Kind(cache, object, ...)`.
    if file.text(argument).starts_with("source.Kind") {
        let [_cache, object, ..] = arguments(argument)[..] else {
            return None;
        };
        return Some(object);
    }
    // Any other source, such as `source.Channel(...)`, asks nothing of the API server.
    if !takes_an_object || is_from_source_package(file, argument, "function") {
        return None;
    }
    Some(argument)
}

/// Whether a literal's `type`, or a call's `function`, is from controller-runtime's `source`.
fn is_from_source_package(file: &ParsedFile, node: Node, part: &str) -> bool {
    file.field_text(node, part)
        .is_some_and(|name| name.starts_with("source."))
}

/// The webhook builder has a `For` too, which starts no watch.
fn is_on_webhook_builder(file: &ParsedFile, callee: Node) -> bool {
    const CONSTRUCTOR: &str = "WebhookManagedBy";
    if file.text(callee).contains(CONSTRUCTOR) {
        return true;
    }
    // The builder may have been put in a variable first.
    file.local_declarations(start_of_chain(callee))
        .into_iter()
        .filter_map(|declaration| declaration.value)
        .any(|value| file.text(value).contains(CONSTRUCTOR))
}

/// The `a` in `a.B().C`.
fn start_of_chain(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) = field(node, "operand").or_else(|| field(node, "function")) {
        node = inner;
    }
    node
}
