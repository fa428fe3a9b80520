//! The simple-tiled XML format of mxgmn/WaveFunctionCollapse.

mod error;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

pub use error::{XmlError, XmlErrorKind};
use roxmltree::Node;

use crate::{Square, Symmetry, Tile, TileError, TileId, TileSet};

/// The elements that the format has inside each of its own. Nothing nests deeper.
fn children_of(element: &str) -> &'static [&'static str] {
    match element {
        "" => &["set"],
        "set" => &["tiles", "neighbors", "subsets"],
        "tiles" | "subset" => &["tile"],
        "neighbors" => &["neighbor"],
        "subsets" => &["subset"],
        _ => &[],
    }
}

impl TileSet<Square> {
    /// Reads a set in the simple-tiled XML format, or one named subset of it. Needs the `xml` feature.
    ///
    /// ```
    /// use cuetree_wfc::TileSet;
    ///
    /// let xml = r#"
    /// <set>
    ///   <tiles> <tile name="bend" symmetry="L" weight="0.5"/> <tile name="lawn"/> </tiles>
    ///   <neighbors> <neighbor left="bend 1" right="lawn"/> <neighbor left="bend" right="bned 1"/> </neighbors>
    /// </set>"#;
    /// let error = TileSet::from_xml(xml.as_bytes(), None).unwrap_err();
    /// assert_eq!(error.to_string(), "line 4: there is no tile `bned` in <tiles>");
    ///
    /// let set = TileSet::from_xml(xml.replace("bned", "bend").as_bytes(), None)?;
    /// assert_eq!(set.tile_count(), 5);
    /// # Ok::<(), cuetree_wfc::XmlError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any [`XmlErrorKind`], with its line. Tiles and neighbours are checked even if the subset leaves them out.
    pub fn from_xml(source: impl Read, subset: Option<&str>) -> Result<Self, XmlError> {
        let text = text::read(source)?;
        let document = text::parse(&text)?;
        check_structure(document.root())?;
        let root = document.root_element();

        let mut declared = BTreeMap::new();
        for node in entries(root, "tiles") {
            let name = attribute(node, "name")?;
            if declared.insert(name, read_tile(node, name)?).is_some() {
                return Err(at(node, XmlErrorKind::Tile(TileError::DuplicateName { tile: name.to_owned() })));
            }
        }
        let kept = subset.map(|name| read_subset(root, name, &declared)).transpose()?;

        // Tiles are taken one at a time, so an error is about the last one taken.
        let mut last = root;
        let tiles = entries(root, "tiles").filter_map(|node| {
            last = node;
            let name = attribute(node, "name").ok()?;
            kept.as_ref().is_none_or(|kept| kept.contains(name)).then(|| declared[name].clone())
        });
        let mut set = Self::new(tiles).map_err(|error| at(last, XmlErrorKind::Tile(error)))?;

        for node in entries(root, "neighbors") {
            let [left, right] = ["left", "right"].map(|end| read_reference(node, end, &set, &declared));
            if let (Some(left), Some(right)) = (left?, right?) {
                set.allow_symmetric(left, Square::East, right).map_err(|error| at(node, XmlErrorKind::Tile(error)))?;
            }
        }
        Ok(set)
    }
}

fn at(node: Node<'_, '_>, kind: XmlErrorKind) -> XmlError {
    text::error_at(node.document().input_text(), node.range().start, kind)
}

/// Refuses unknown elements, since a misspelt `<neighbour>` would otherwise drop a rule in silence.
fn check_structure(parent: Node<'_, '_>) -> Result<(), XmlError> {
    parent.children().filter(Node::is_text).try_for_each(check_text)?;
    let known = children_of(parent.tag_name().name());
    parent.children().filter(Node::is_element).try_for_each(|child| match child.tag_name().name() {
        name if known.contains(&name) => check_structure(child),
        name => {
            let expected = match known {
                [] => format!("nothing inside <{}>", parent.tag_name().name()),
                _ => format!("<{}>", known.join("> or <")),
            };
            Err(at(child, XmlErrorKind::UnexpectedElement { found: name.to_owned(), expected }))
        }
    })
}

/// Lets notes pass, but not an element that has lost its `<`, which is still well-formed XML.
fn check_text(node: Node<'_, '_>) -> Result<(), XmlError> {
    let source = node.document().input_text();
    let mut offset = node.range().start;
    for line in source[node.range()].split_inclusive('\n') {
        if text::count_attributes(line) > 0 {
            return Err(text::error_at(source, offset, XmlErrorKind::StrayText { found: line.trim().to_owned() }));
        }
        offset += line.len();
    }
    Ok(())
}

/// The elements in every section of `root` that has this name.
fn entries<'a, 'i>(root: Node<'a, 'i>, section: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    let sections = root.children().filter(move |node| node.tag_name().name() == section);
    sections.flat_map(|section| section.children().filter(Node::is_element))
}

fn attribute<'a>(node: Node<'a, '_>, attribute: &'static str) -> Result<&'a str, XmlError> {
    node.attribute(attribute).map(str::trim).ok_or_else(|| {
        let given: String = node.attributes().map(|given| format!(" {}=\"{}\"", given.name(), given.value())).collect();
        at(node, XmlErrorKind::MissingAttribute { element: format!("<{}{given}>", node.tag_name().name()), attribute })
    })
}

fn read_tile(node: Node<'_, '_>, name: &str) -> Result<Tile, XmlError> {
    if name.is_empty() || name.contains(|letter: char| letter == ',' || letter.is_whitespace()) {
        return Err(at(node, XmlErrorKind::BadName { tile: name.to_owned() }));
    }
    let mut tile = Tile::new(name);
    // An attribute in a namespace belongs to some other tool.
    for given in node.attributes().filter(|given| given.namespace().is_none()) {
        let (value, tile_name) = (given.value().trim(), name.to_owned());
        tile = match given.name() {
            "name" => Ok(tile),
            "symmetry" => symmetry(value)
                .map(|symmetry| tile.symmetry(symmetry))
                .ok_or_else(|| XmlErrorKind::BadSymmetry { tile: tile_name, found: value.to_owned() }),
            "weight" => value
                .parse()
                .map(|weight| tile.weight(weight))
                .map_err(|_| XmlErrorKind::BadWeight { tile: tile_name, found: value.to_owned() }),
            other => Err(XmlErrorKind::UnknownAttribute { tile: tile_name, found: other.to_owned() }),
        }
        .map_err(|kind| at(node, kind))?;
    }
    tile.check::<Square>().map_err(|error| at(node, XmlErrorKind::Tile(error)))?;
    Ok(tile)
}

fn symmetry(letter: &str) -> Option<Symmetry> {
    match letter {
        "X" => Some(Symmetry::X),
        "I" => Some(Symmetry::I),
        "\\" => Some(Symmetry::DIAGONAL),
        "T" => Some(Symmetry::T),
        "L" => Some(Symmetry::L),
        "F" => Some(Symmetry::F),
        _ => None,
    }
}

fn check_declared(node: Node<'_, '_>, name: &str, declared: &BTreeMap<&str, Tile>) -> Result<(), XmlError> {
    if declared.contains_key(name) {
        Ok(())
    } else {
        Err(at(node, XmlErrorKind::UnknownTile { tile: name.to_owned() }))
    }
}

fn read_subset<'a>(
    root: Node<'a, '_>,
    name: &str,
    declared: &BTreeMap<&str, Tile>,
) -> Result<BTreeSet<&'a str>, XmlError> {
    let mut known = Vec::new();
    for subset in entries(root, "subsets") {
        let found = attribute(subset, "name")?;
        if found != name {
            known.push(found.to_owned());
            continue;
        }
        let members = subset.children().filter(Node::is_element).map(|node| {
            let name = attribute(node, "name")?;
            check_declared(node, name, declared).map(|()| name)
        });
        let members: BTreeSet<_> = members.collect::<Result<_, _>>()?;
        return if members.is_empty() { Err(at(subset, XmlErrorKind::Tile(TileError::Empty))) } else { Ok(members) };
    }
    Err(XmlErrorKind::UnknownSubset { name: name.to_owned(), known }.into())
}

/// The variant at one end of a `<neighbor>`, or `None` if the subset leaves its tile out.
fn read_reference(
    node: Node<'_, '_>,
    end: &'static str,
    set: &TileSet<Square>,
    declared: &BTreeMap<&str, Tile>,
) -> Result<Option<TileId>, XmlError> {
    let text = attribute(node, end)?;
    let (name, number) = text.split_once(char::is_whitespace).unwrap_or((text, "0"));
    let Ok(operation @ 0..8) = number.trim_start().parse::<u8>() else {
        return Err(at(node, XmlErrorKind::BadReference { found: text.to_owned() }));
    };
    check_declared(node, name, declared)?;
    // The number is not a variant's index: it says to turn so many times, and from 4 up to mirror as well.
    let turned = set.id(name, 0).map(|tile| (0..operation % 4).fold(tile, |tile, _| set.turned(tile)));
    Ok(turned.and_then(|tile| if operation < 4 { Some(tile) } else { set.mirrored(tile) }))
}
