//! XML sets load as the format says, however they were saved, and errors name the line and the tile.

#![cfg(feature = "xml")]

use cuetree_wfc::{Square, TileId, TileSet, XmlError, XmlErrorKind};

const GARDEN: &str = r#"<set unique="True">
  <tiles>
    <tile name="lawn" weight="2.5"/>
    <tile name="path" symmetry="I"/>
    <tile name="bend" symmetry="L"/>
    <tile name="gnome" symmetry="F"/>
  </tiles>
  <neighbors>
    <neighbor left="lawn" right="lawn"/>
    <neighbor left="lawn" right="path 3"/>
    <neighbor left="bend" right="path"/>
    <neighbor left="gnome 5" right="lawn"/>
  </neighbors>
  <subsets>
    <subset name="Plain lawn"> <tile name="path" weight="9"/> <tile name="lawn"/> </subset>
  </subsets>
</set>
"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<TileSet<Square>, XmlError> {
    TileSet::from_xml(bytes.as_ref(), None)
}

fn partners(set: &TileSet<Square>, tile: TileId, direction: Square) -> Vec<String> {
    set.ids().filter(|&other| set.allows(tile, direction, other)).map(|other| set[other].to_string()).collect()
}

fn summary(set: &TileSet<Square>) -> Vec<(String, f64, [Vec<String>; 2])> {
    let sides = |tile| [Square::East, Square::South].map(|direction| partners(set, tile, direction));
    set.ids().map(|tile| (set[tile].to_string(), set[tile].weight(), sides(tile))).collect()
}

#[test]
fn a_reference_is_an_operation_and_a_pair_stands_for_its_images() {
    let set = read(GARDEN).unwrap();
    let (lawn, path) = (set.id("lawn", 0).unwrap(), set.id("path", 0).unwrap());
    assert_eq!((set.tile_count(), set[lawn].weight(), set[path].weight()), (15, 2.5, 1.0));
    assert_eq!(partners(&set, lawn, Square::West), ["lawn 0", "path 1", "gnome 3", "gnome 5"]);
    assert_eq!(partners(&set, lawn, Square::South), ["lawn 0", "path 0", "gnome 0", "gnome 4"]);
    assert_eq!(partners(&set, path, Square::East), ["bend 1", "bend 2"]);
}

#[test]
fn a_subset_keeps_the_order_and_weights_of_the_full_set() {
    let set = TileSet::from_xml(GARDEN.as_bytes(), Some("Plain lawn")).unwrap();
    let tiles: Vec<_> = summary(&set).into_iter().map(|(name, weight, _)| format!("{name}: {weight}")).collect();
    assert_eq!(tiles, ["lawn 0: 2.5", "path 0: 1", "path 1: 1"]);
    assert_eq!(partners(&set, TileId(0), Square::West), ["lawn 0", "path 1"]);
    let error = TileSet::from_xml(GARDEN.as_bytes(), Some("plain")).unwrap_err();
    assert_eq!(error.to_string(), "there is no subset `plain`; the file has `Plain lawn`");
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{GARDEN}");
    let saved = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        GARDEN.replace('\n', "\r\n").into_bytes(),
        GARDEN.replace('\n', "\r").into_bytes(),
        GARDEN.replace("<tiles>", &format!("<tiles> my tiles <!-- {} -->", "=".repeat(200))).into_bytes(),
        GARDEN.replace('"', "'").replace("path 3", " path   3 ").into_bytes(),
        GARDEN.replace("<set ", "<set xmlns='urn:tiles' ").into_bytes(),
        format!("<?xml version='1.0' encoding='UTF-8'?>\n<!-- mine -->\n{GARDEN}").into_bytes(),
    ];
    for bytes in saved {
        assert_eq!(summary(&read(bytes).unwrap()), summary(&read(GARDEN).unwrap()));
    }
    assert_eq!(read(GARDEN.replace("lawn", "芝生")).unwrap().id("芝生", 0), Some(TileId(0)));
}

#[test]
fn errors_name_the_line_and_the_tile() {
    let cases = [
        ("\"I\"", "\"Z\"", "line 4: tile `path` has the symmetry `Z`"),
        ("2.5", "2,5", "line 3: tile `lawn` has the weight `2,5`"),
        ("2.5", "-1", "line 3: tile `lawn` has the weight -1"),
        ("weight=\"2", "wieght=\"2", "line 3: tile `lawn` has the attribute `wieght`"),
        ("name=\"bend\"", "name=\"path\"", "line 5: there are two tiles named `path`"),
        ("name=\"bend\"", "name=\"a bend\"", "line 5: the tile name `a bend`"),
        ("name=\"bend\" ", "", "line 5: <tile symmetry=\"L\"> needs a `name` attribute"),
        ("left=\"bend\"", "left=\"bned 2\"", "line 11: there is no tile `bned`"),
        ("gnome 5", "gnome 8", "line 12: `gnome 8` does not refer to a tile"),
        (" right=\"path\"", "", "line 11: <neighbor left=\"bend\"> needs a `right` attribute"),
        (
            "<neighbor left=\"bend",
            "<neighbour left=\"bend",
            "line 11: <neighbour> does not belong here; expected <neighbor>",
        ),
        ("<neighbor left=\"bend", "neighbor left=\"bend", "line 11: `neighbor left=\"bend\" right=\"path\"/>` is not"),
        ("  <tiles>", "  <tiles>\n\n tile name='x'/>", "line 4: `tile name='x'/>` is not"),
        ("<set ", "\n<!DOCTYPE set>\n<set ", "line 2: the tile set has a <!DOCTYPE>"),
        ("</tiles>", "</tile>", "line 7: this is not well-formed XML"),
        ("</set>\n", "", "line 16: this is not well-formed XML"),
    ];
    for (from, to, expected) in cases {
        for ending in ["\n", "\r\n", "\r"] {
            let message = read(GARDEN.replace(from, to).replace('\n', ending)).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
    let error = TileSet::from_xml(GARDEN.replace("\"lawn\"/> <", "\"moss\"/> <").as_bytes(), Some("Plain lawn"));
    assert_eq!(error.unwrap_err().to_string(), "line 15: there is no tile `moss` in <tiles>");
    assert_eq!(read("<set/>").unwrap_err().to_string(), "line 1: a tile set needs at least one tile");
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let latin_1: Vec<u8> = GARDEN.replace("bend", "bénd").chars().map(|letter| letter as u8).collect();
    assert_eq!(read(latin_1).unwrap_err().to_string(), "line 5: this is not UTF-8 text; save the file as UTF-8");
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(matches!(TileSet::from_xml(std::io::repeat(b' '), None).unwrap_err().kind(), XmlErrorKind::TooLong));

    let deep = format!("<set>{}{}</set>", "<tiles>".repeat(50_000), "</tiles>".repeat(50_000));
    assert!(matches!(read(deep).unwrap_err().kind(), XmlErrorKind::UnexpectedElement { .. }));

    let spaces: String = (0..300).map(|number| format!("<tiles xmlns:n{number}='urn:tiles'>")).collect();
    assert!(matches!(read(spaces).unwrap_err().kind(), XmlErrorKind::TooManyNamespaces));
    assert!(matches!(
        read(format!("<!DOCTYPE set [<!ENTITY a 'b'>]>{GARDEN}")).unwrap_err().kind(),
        XmlErrorKind::Doctype
    ));

    let attributes: String = (0..65).map(|number| format!("a{number} = '>' ")).collect();
    let error = read(GARDEN.replace("<tiles", &format!("<tiles {attributes}"))).unwrap_err();
    assert_eq!(error.to_string(), "line 2: an element has more than 64 attributes");

    let tiles: String = (0..600).map(|number| format!("<tile name='t{number}' symmetry='F'/>\n")).collect();
    let message = read(format!("<set><tiles>{tiles}</tiles></set>")).unwrap_err().to_string();
    assert!(message.starts_with("line 513: tile `t512` takes the set past the limit"), "{message}");
}
