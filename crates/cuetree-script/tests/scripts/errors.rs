//! What a script writer is told, and where.

use cuetree::prelude::*;
use cuetree_script::ErrorKind::{self, *};
use cuetree_script::{Never, ScriptError, Vocabulary};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::game::{Script, Stage, load, parse};

fn error(text: &str) -> ScriptError {
    Script::parse("test.ron", text).expect_err(text)
}

/// In each text, `§` stands just before the place that the error must point at.
#[track_caller]
fn refuses(name: &str, cases: &[(&str, ErrorKind, &str)]) {
    for &(marked, kind, message) in cases {
        let before = marked.split('§').next().unwrap();
        let position = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        let error = Script::parse(name, marked.replace('§', "")).expect_err(marked);
        assert!(error.message().contains(message), "{marked}\n{error}");
        assert_eq!((error.kind(), error.position()), (kind, Some(position)), "{marked}\n{error}");
        assert!(error.to_string().contains(&format!("{name}:{}:{}", position.0, position.1)), "{error}");
    }
}

#[test]
fn an_unknown_verb_shows_its_line_and_the_valid_ones() {
    let report = error("[\n    Count,\n    Sya(\"hello\"),\n]").to_string();
    let expected = "\
error: unknown step `Sya`
 --> test.ron:3:5
  |
3 |     Sya(\"hello\"),
  |     ^^^
  |
  = help: did you mean `Say`?
  = help: the game's verbs are Say, Count, Trip, Slide, Hum, お辞儀, Refused, Fidget, Pose,
          Data
  = help: the built-in steps are Wait, Seq,";
    assert!(report.starts_with(expected), "{report}");
    assert!(error("[If(Belwo(1))]").to_string().contains("the game's conditions are Below, Yes"));
    assert!(error("[Finally(Count)]").to_string().contains("the game's cleanups are Log"));
}

#[test]
fn bad_numbers_are_refused_wherever_they_stand() {
    refuses(
        "test.ron",
        &[
            ("[Wait(§-1)]", Syntax, "cannot be negative"),
            ("[Wait(§NaN)]", Syntax, "finite"),
            ("[Wait(§inf)]", Syntax, "finite"),
            ("[Wait(§1e999)]", Syntax, "finite"),
            ("[Wait(§1e30)]", Syntax, "cannot be more than"),
            ("[Wait(§\"1\")]", Syntax, "expected a number"),
            ("[Timeline(At(§-0.5))]", Syntax, "cannot be negative"),
            ("[Timeout(§-inf)]", Syntax, "finite"),
            ("[Stagger(§-1)]", Syntax, "cannot be negative"),
            ("[Retry(2, §-1)]", Syntax, "cannot be negative"),
            ("[§Retry(0, 1)]", Syntax, "at least one"),
            ("[Hum(time: §-1)]", Syntax, "cannot be negative"),
            ("[Weight(§-1)]", Syntax, "a weight cannot be negative"),
            ("[§Speed(0)]", Syntax, "never end"),
            ("[WaitTicks(§1.5)]", Syntax, "whole number"),
            ("[Repeat(§2.5, Count)]", Syntax, "whole number"),
            ("[WaitTicks(§-1)]", Syntax, "negative"),
            ("[Repeat(§99999999999)]", Syntax, "too large"),
        ],
    );
}

#[test]
fn misplaced_and_malformed_steps_are_refused() {
    refuses(
        "test.ron",
        &[
            ("[Step(\"a\"),\n Seq(§Checkpoint(\"a\"))]", DuplicateName, "two steps are named \"a\""),
            ("[Say(\"é日本\"), §Nope]", UnknownWord, "unknown step `Nope`"),
            ("[Hum(time: 1, §tnue: \"la\")]", Syntax, "`tnue`"),
            ("[Hum(tune: \"la\"§)]", Syntax, "`time`"),
            ("[Step(§\" \")]", Syntax, "blank"),
            ("[Step(§Count)]", Syntax, "double quotes"),
            ("[§Repeat()]", Syntax, "needs an argument"),
            ("[§If()]", Syntax, "needs a condition"),
            ("[§Race()]", Syntax, "can win"),
            ("[§At(1)]", Syntax, "inside a `Timeline`"),
            ("[Timeline(§Count)]", Syntax, "inside an `At"),
            ("[Select(§Count)]", Syntax, "inside an `On"),
            ("[Select(§On(Weight(1)))]", Syntax, "trigger"),
            ("[Interrupt(§At(1))]", Syntax, "inside a `Timeline`"),
            ("[If(Yes, Count), §Else()]", Syntax, "inside an `If`"),
            ("[If(Yes, Else(), §Else())]", Syntax, "once"),
            ("[§OnSkip(), Count]", Syntax, "after the steps"),
            ("[Count\n  §Count]", Syntax, "comma"),
            ("[§Count(2)]", Syntax, "`Count` takes no arguments"),
            ("[Seq(§[Count])]", Syntax, "expected a step"),
            ("[Say(§“a”)]", Syntax, "double quotes"),
            ("[Say(§\"a)]", Syntax, "not closed"),
            ("[Seq(Count,§\n\n", Syntax, "ends too soon"),
            ("§", Syntax, "empty"),
            ("§Count", Syntax, "list of steps"),
            ("[] §Count", Syntax, "more after"),
        ],
    );
}

#[test]
fn a_bracket_or_a_quote_out_of_place_is_named() {
    refuses(
        "test.ron",
        &[
            ("[Seq(Count,\n§]", Syntax, "a `)` is missing"),
            ("[Seq(Count),\n§),]", Syntax, "closes nothing"),
            ("[Say(§\"a),\n Count,\n Say(\"b\")]", Syntax, "not closed on its line"),
            ("[§Count (2)]", Syntax, "takes no arguments"),
            ("[Repeat(§Count)]", Syntax, "whole number"),
            ("[If(§1)]", Syntax, "expected a condition"),
        ],
    );
    refuses("test.json", &[(r#"["§Wait"]"#, Syntax, "needs arguments"), (r#"[{"§Count": []}]"#, Syntax, "takes no")]);
}

#[test]
fn a_block_that_is_closed_before_its_steps_is_refused() {
    for block in [
        "If(Yes)",
        "Repeat(3)",
        "While(Yes)",
        "Retry(2, 1)",
        "Guard(Yes)",
        "Timeout(5)",
        "Stagger(1)",
        "Speed(2)",
        "OmitOnSkip()",
    ] {
        refuses("test.ron", &[(&format!("[§{block}, Count]"), Syntax, "needs steps inside its brackets")]);
    }
    parse("[If(Yes, Else(Count)), OmitOnSkip(OnSkip(Count)), Repeat(2, Seq()), StopsSkip(), Forever()]");
}

#[test]
fn a_misspelt_field_is_refused_at_any_depth() {
    parse("[Pose([(angle: 1), ()])]");
    refuses("test.ron", &[("[Pose([(angle: 1), (§angel: 2)])]", Syntax, "`Pose` has no field `angel`")]);
    refuses("test.ron", &[("[Hum(tune: \"tiem\", §tiem: 1)]", Syntax, "`Hum` has no field `tiem`")]);
    refuses("test.json", &[(r#"[{"Pose": [{"§angel": 2}]}]"#, Syntax, "no field `angel`")]);
}

#[test]
fn common_habits_get_advice() {
    for (text, advice) in [
        ("[Hum(1)]", "write `Hum(time: value, tune: value)`"),
        ("[Slide(1; 2)]", "write `Slide(value, value)`"),
        ("[Say, Count]", "write `Say(value)`"),
        ("[If(Not Yes)]", "write `Not(condition)`"),
        ("[Log(\"a\")]", "`Log` is a cleanup, which goes inside a `Finally`"),
        ("[Yes]", "`Yes` is a condition"),
        ("[Wait(1,5)]", "with a point"),
        ("[Timeline(At(1,5, Count))]", "with a point"),
        ("[Wait(500ms)]", "plain number of seconds"),
        ("[Wait(1:30)]", "plain number of seconds"),
        ("[# note\n]", "a comment starts with `//`"),
        ("[/* note\n]", "has no `*/`"),
        ("[If(!Yes, Count)]", "`Not(a)`"),
        (r#"[Say("a "b" c")]"#, "a quote inside a string"),
        (r#"[Call("sub\bow.ron")]"#, "for a backslash"),
    ] {
        let report = error(text).to_string();
        assert!(report.contains(advice), "{report}");
    }
}

#[test]
fn json_errors_have_places_too() {
    refuses(
        "test.json",
        &[
            ("[\n{\"Say\": \"é\"}, \"§Cuont\"]", UnknownWord, "unknown step `Cuont`"),
            ("[{\"Say\": \"é\"}, {\"Wait\": -§1}]", Syntax, "cannot be negative"),
            ("[{\"Step\": [\"a\"]}, {\"§Step\": [\"a\"]}]", DuplicateName, "two steps"),
            ("[\"Count\" §\"Count\"]", Syntax, "expected `,`"),
            ("[\"Count\",§", Syntax, "ends too soon"),
        ],
    );
}

#[test]
fn a_file_cut_at_any_byte_is_refused() {
    let text = "[ // é\n Step(\"a\", If(Not(Below(1)), Hum(time: 1.5, tune: \"日\\n\"), Else(お辞儀))), /* ] */ ]";
    parse(text);
    for length in 0..text.len() {
        assert!(Script::parse("test.ron", &text.as_bytes()[..length]).is_err_and(|error| error.position().is_some()));
    }
}

#[test]
fn a_verb_that_the_game_refuses_is_shown_in_its_own_file() {
    let script = load(&[("a.ron", r#"[Call("b.ron"), Refused]"#), ("b.ron", "[\n If(Not(Yes), Refused)]")]).unwrap();
    let error = script.act(&Stage).map(drop).unwrap_err();
    assert_eq!((error.file(), error.position(), error.message()), ("b.ron", Some((2, 15)), "not in this level"));
}

#[test]
fn an_error_on_a_huge_line_is_short_and_holds_no_control_characters() {
    let line = format!("[{} Say(\"\u{1b}[2J\"), {}]", "Count,".repeat(10_000), "X".repeat(100_000));
    let report = error(&line).to_string();
    assert!(report.len() < 3000 && !report.contains('\u{1b}'), "{report}");
}

#[test]
fn an_error_in_a_long_file_shows_both_places_and_costs_little_memory() {
    let text = format!("[Step(\"a\"),{}Step(\"a\")]", "\n".repeat(200_000));
    let mut report = String::new();
    let used = allocation_counter::measure(|| report = error(&text).to_string());
    assert!(report.contains("test.ron:200001:1") && report.contains("1 | [Step(\"a\"),"), "{report}");
    assert!(used.bytes_max < 2 * text.len() as u64, "{used:?}");
}

#[test]
fn verbs_that_cannot_be_told_from_built_in_steps_are_refused() {
    struct Of<T>(std::marker::PhantomData<T>);
    impl<T> Clone for Of<T> {
        fn clone(&self) -> Self {
            Self(self.0)
        }
    }
    impl<T: DeserializeOwned + 'static> Vocabulary for Of<T> {
        type World = ();
        type Verb = T;
        type Condition = Never;
        type Cleanup = Never;
        type Act = BoxAct<()>;

        fn act(&self, _: &T) -> Result<BoxAct<()>, BoxError> {
            Ok(nothing().boxed())
        }
        fn holds(&self, never: &Never, (): &()) -> bool {
            match *never {}
        }
        fn clean_up(&self, never: &Never, (): &mut ()) {
            match *never {}
        }
    }

    #[derive(Deserialize)]
    enum Clashing {
        Wait,
    }
    #[derive(Deserialize)]
    #[serde(tag = "verb")]
    enum Tagged {
        Bow,
    }
    let clash = cuetree_script::Script::<Of<Clashing>>::parse("a.ron", "[]").unwrap_err();
    assert!(clash.message().contains("`Wait` in") && clash.message().contains("is also a built-in step"));
    let tagged = cuetree_script::Script::<Of<Tagged>>::parse("a.ron", "[]").unwrap_err();
    assert!(tagged.message().contains("serde's default tagging"));
}
