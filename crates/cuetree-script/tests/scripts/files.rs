//! Calls, folders, formats and encodings.

use std::fs;

use cuetree_script::ErrorKind;

use crate::game::{Run, Script, load, play};

#[test]
fn a_call_is_from_its_own_files_folder_and_each_file_is_read_once() {
    let files = [
        ("act1/scene.ron", r#"[Call("../common/bow.ron"), Call("./end.json"), Call("..\\common\\bow.ron")]"#),
        ("common/bow.ron", r#"[Step("bow", Wait(1), Call("word.ron"))]"#),
        ("act1/end.json", r#"[{"Step": ["bow", {"Say": "end"}]}]"#),
        ("common/word.ron", "[お辞儀]"),
    ];
    let mut read = Vec::new();
    let script = Script::load("act1/scene.ron", |name| {
        read.push(name.to_owned());
        files.iter().find(|file| file.0 == name).map(|file| file.1).ok_or("missing")
    })
    .unwrap();
    assert_eq!(read, files.map(|file| file.0));
    assert!(script.files().eq(&read));
    assert_eq!(Run::new(&script).finish(), "bow@1 end@1 bow@2");
}

#[test]
fn a_missing_file_is_shown_at_the_call_even_if_that_would_never_run() {
    let error = load(&[("a.ron", "[If(Not(Yes),\n  Call(\"b.ron\"))]")]).unwrap_err();
    assert_eq!((error.kind(), error.file(), error.position()), (ErrorKind::Unreadable, "a.ron", Some((2, 3))));
    assert_eq!(error.message(), "cannot read `b.ron`: no such file");
}

#[test]
fn a_cycle_of_calls_is_named() {
    let files = [("a", r#"[Call("b")]"#), ("b", r#"[Call("c")]"#), ("c", r#"[Wait(1), OnFail(Call("x/../b"))]"#)];
    let error = load(&files).unwrap_err();
    assert_eq!((error.kind(), error.file(), error.position()), (ErrorKind::CallCycle, "c", Some((1, 18))));
    assert!(error.message().ends_with("b -> c -> b"));
    assert!(load(&[("a", r#"[Call("a")]"#)]).unwrap_err().message().ends_with("a -> a"));
}

#[test]
fn a_call_cannot_leave_the_folder() {
    for path in ["../x", "a/../../x", "..\\x", "/x", "\\x", "C:x", "C:\\x", "a/", "..", "a\nb"] {
        let text = format!("[Call({path:?})]");
        let error =
            Script::load("a.ron", |name| if name == "a.ron" { Ok::<_, String>(&text) } else { panic!("{name}") });
        assert_eq!(error.unwrap_err().kind(), ErrorKind::BadPath, "{path}");
        assert_eq!(Script::parse(path, "[]").unwrap_err().kind(), ErrorKind::BadPath, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("scripts");
    fs::create_dir(&folder).unwrap();
    for (name, target) in [("in", folder.join("real.ron")), ("out", outer.path().join("real.ron"))] {
        fs::write(&target, "[お辞儀]").unwrap();
        std::os::unix::fs::symlink(target, folder.join(format!("{name}.link"))).unwrap();
        fs::write(folder.join(name), format!("[Call(\"{name}.link\")]")).unwrap();
    }
    assert_eq!(Run::new(&Script::open(&folder, "in").unwrap()).finish(), "bow@0");
    assert!(Script::open(&folder, "out").unwrap_err().message().contains("leaves the script folder"));
}

#[test]
fn errors_show_the_path_that_was_opened() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ron"), "[Nope]").unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    let error = |name| Script::open(folder.path(), name).unwrap_err();
    assert!(error("a.ron").to_string().contains(&format!("{}:1:2", folder.path().join("a.ron").display())));
    assert_eq!((error("b.ron").kind(), error("b.ron").position()), (ErrorKind::Unreadable, None));
    assert!(error("sub").message().ends_with("it is not a file"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "// Début\n[\n    Step(\"門\", Say(\"é\nПривет 🙂\")), // ]\n    お辞儀,\n    Trip,\n]\n";
    let expected = "é\nПривет 🙂@0 bow@0 [test.ron > Trip at line 6: tripped]";
    assert_eq!(play(clean), expected);

    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 5] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        clean.replace('\n', "\r").into(),
        clean.replace("    ", "\t").trim_end().into(),
    ];
    for bytes in saved {
        assert_eq!(Run::new(&Script::parse("test.ron", bytes).unwrap()).finish(), expected);
    }
}

#[test]
fn a_legacy_code_page_is_refused_at_its_first_accent() {
    let error = Script::parse("test.ron", b"[\nSay(\"caf\xe9\")]").unwrap_err();
    assert_eq!(error.position(), Some((2, 9)));
    assert!(error.to_string().contains("save the file as UTF-8"));
}

#[test]
fn json_has_the_same_steps() {
    let json = r#"[
        {"Step": ["door", {"Wait": 1}, "Count", {"Slide": [2, 0.5]}]},
        {"If": [{"Not": {"Below": 1}}, {"Hum": {"time": 1, "tune": "la"}}, {"Else": ["Trip"]}]},
        "\u304a\u8f9e\u5100",
        {"Timeout": [0.5, {"WaitSignal": "x"}, {"OnFail": []}]},
        "Trip",
        {"Finally": [{"Log": "end"}]}
    ]"#;
    let script = Script::parse("a.JSON", format!("\u{feff}{json}")).unwrap();
    assert_eq!(Run::new(&script).finish(), "la@2.5 bow@2.5 end [a.JSON > Trip at line 6: tripped]");
}
