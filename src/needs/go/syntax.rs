//! Ways to walk a syntax tree. The names of kinds and fields are those of tree-sitter-go's grammar.

use tree_sitter::{Node, TreeCursor};

/// The nodes directly below `node`, without punctuation and comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

/// The child that plays the part `name`, such as the `body` of a literal.
pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

/// The arguments of a call. Any other node has none.
pub fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    field(call, "arguments").map(children).unwrap_or_default()
}

/// The nodes around `node`, innermost first.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// `root` and every node below it, in source order. It does not recurse, so any depth is safe.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    std::iter::successors(Some(root), move |_| next_in_source_order(&mut cursor))
}

fn next_in_source_order<'t>(cursor: &mut TreeCursor<'t>) -> Option<Node<'t>> {
    if cursor.goto_first_child() {
        return Some(cursor.node());
    }
    while !cursor.goto_next_sibling() {
        if !cursor.goto_parent() {
            return None;
        }
    }
    Some(cursor.node())
}

/// The expression inside any `&`, `*` and parentheses, and inside the node that the grammar puts
/// around each element of a literal.
pub fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    while is_wrapper(node)
        && let Some(&inner) = children(node).first()
    {
        node = inner;
    }
    node
}

fn is_wrapper(node: Node) -> bool {
    matches!(
        node.kind(),
        "literal_element" | "parenthesized_expression" | "unary_expression" | "pointer_type"
    )
}
