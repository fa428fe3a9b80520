//! Noticing edits to real files.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use cuetree_script::{ErrorKind, ScriptError, Watcher};

use crate::game::{Run, Script, Stage};

struct Desk {
    folder: PathBuf,
    watcher: Watcher,
    _scratch: tempfile::TempDir,
}

impl Desk {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("scripts");
        fs::create_dir_all(folder.join("sub")).unwrap();
        fs::write(folder.join("a.ron"), r#"[Call("sub/b.ron")]"#).unwrap();
        fs::write(folder.join("sub/b.ron"), r#"[Say("old")]"#).unwrap();
        Self { watcher: Watcher::open::<Stage>(&folder, "a.ron").unwrap().0, folder, _scratch: scratch }
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn poll_for(&mut self, time: Duration) -> Option<Result<Script, ScriptError>> {
        let start = Instant::now();
        std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(5)))
            .take_while(|()| start.elapsed() < time)
            .find_map(|()| self.watcher.poll())
    }

    #[track_caller]
    fn next(&mut self) -> Result<String, ErrorKind> {
        let result = self.poll_for(Duration::from_secs(20)).expect("the change was not noticed");
        result.map(|script| Run::new(&script).finish()).map_err(|error| error.kind())
    }
}

#[test]
fn saves_in_place_and_by_rename_are_noticed_again_and_again() {
    let mut desk = Desk::new();
    for round in 0..2 {
        desk.write("sub/b.ron", &format!("[Say(\"written {round}\")]"));
        assert_eq!(desk.next(), Ok(format!("written {round}@0")));

        desk.write("sub/.b.tmp", &format!("[Say(\"renamed {round}\")]"));
        fs::rename(desk.folder.join("sub/b.ron"), desk.folder.join("sub/b.ron~")).unwrap();
        fs::rename(desk.folder.join("sub/.b.tmp"), desk.folder.join("sub/b.ron")).unwrap();
        assert_eq!(desk.next(), Ok(format!("renamed {round}@0")));
    }
}

#[test]
fn a_broken_edit_is_reported_once_and_its_repair_is_noticed() {
    let mut desk = Desk::new();
    desk.write("a.ron", r#"[Say("half"#);
    assert_eq!(desk.next(), Err(ErrorKind::Syntax));

    desk.write("notes.txt", "not a part of the script");
    desk.write("a.ron", r#"[Say("half"#);
    assert!(desk.poll_for(Duration::from_millis(300)).is_none());

    desk.write("a.ron", r#"[Call("new/deep/c.ron")]"#);
    assert_eq!(desk.next(), Err(ErrorKind::Unreadable));
    desk.write("new/deep/c.ron", r#"[Say("whole")]"#);
    assert_eq!(desk.next(), Ok("whole@0".into()));
}

#[test]
fn the_folder_may_go_and_come_back() {
    let mut desk = Desk::new();
    fs::remove_dir_all(&desk.folder).unwrap();
    assert_eq!(desk.next(), Err(ErrorKind::Unreadable));
    for word in ["back", "again"] {
        desk.write("a.ron", &format!("[Say({word:?})]"));
        assert_eq!(desk.next(), Ok(format!("{word}@0")));
    }
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_may_go_and_come_back() {
    let mut desk = Desk::new();
    desk.write("common/c.ron", r#"[Say("linked")]"#);
    std::os::unix::fs::symlink("../common/c.ron", desk.folder.join("sub/link")).unwrap();
    fs::rename(desk.folder.join("sub/link"), desk.folder.join("sub/b.ron")).unwrap();
    assert_eq!(desk.next(), Ok("linked@0".into()));

    fs::remove_file(desk.folder.join("common/c.ron")).unwrap();
    assert_eq!(desk.next(), Err(ErrorKind::Unreadable));
    desk.write("common/c.ron", r#"[Say("back")]"#);
    assert_eq!(desk.next(), Ok("back@0".into()));
}
