//! Finding one's way in XML by local names, whatever the namespaces.

use roxmltree::{Document, Node, ParsingOptions};

pub(crate) fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    // WMS 1.1.1 begins with a DTD. Nothing outside the text is fetched for it.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text.trim(), options)
}

pub(crate) fn children<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub(crate) fn child<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> Option<Node<'a, 'x>> {
    children(node, name).next()
}

/// The first with this name, at any depth.
pub(crate) fn find<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.descendants().find(|child| child.tag_name().name() == name)
}

/// The text of a child, unless it is empty.
pub(crate) fn text<'a>(node: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim).filter(|text| !text.is_empty())
}

pub(crate) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

/// The attributes with these names, as numbers.
pub(crate) fn measures<const N: usize>(node: Node, names: [&str; N]) -> Option<[f64; N]> {
    numbers(&names.map(|name| attribute(node, name).unwrap_or_default()).join(" "))
}

/// Exactly so many numbers, parted by spaces or commas.
pub(crate) fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
    let numbers = words.filter(|word| !word.is_empty()).map(|word| word.parse().ok());
    numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
}
