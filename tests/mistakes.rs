//! What the compiler says of the five likeliest mistakes.

#[test]
#[ignore = "the messages are those of one compiler version; .ci/run runs it"]
fn each_mistake_has_a_message_that_says_what_to_do() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
