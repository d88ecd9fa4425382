//! Tests the parser on what compilers and Python print.

use super::Diagnostic;

fn found(log: &str, file: &str) -> Vec<String> {
    Diagnostic::find_in(log, file).iter().map(ToString::to_string).collect()
}

#[test]
fn an_error_in_a_librarys_header_is_placed_at_the_strategys_line() {
    let gcc = "/usr/include/c++/12/bits/predefined_ops.h: In instantiation of 'bool less()':
mine.cpp:7:14:   required from here
/usr/include/c++/12/bits/predefined_ops.h:45:23: error: no match for 'operator<'
   45 |       { return *__it1 < *__it2; }
mine.cpp:9:5: warning: unused variable 'x' [-Wunused-variable]
mine.cpp:7: help: say how to compare them";
    let expected = [
        "mine.cpp:7: error: no match for 'operator<'\nsay how to compare them",
        "mine.cpp:9: warning: unused variable 'x' [-Wunused-variable]",
    ];
    assert_eq!(found(gcc, "mine.cpp"), expected);
    let clang =
        "/usr/include/ops.h:45:23: error: invalid operands\nmine.cpp:7:14: note: requested here";
    assert_eq!(found(clang, "mine.cpp"), ["mine.cpp:7: error: invalid operands\nrequested here"]);
}

#[test]
fn rustcs_labels_and_suggestions_are_kept_and_its_summary_is_not() {
    let log = "error[E0609]: no field `chrge` on type `Unit`
  --> mine.rs:24:29
   |
24 |         let is_charged = me.chrge > 3;
   |                             ^^^^^ unknown field
   |
help: a field with a similar name exists
   |
24 |         let is_charged = me.charge > 3;
   |                               +

error: aborting due to 1 previous error";
    let expected = "mine.rs:24: error: no field `chrge` on type `Unit`\nunknown field\n\
        help: a field with a similar name exists\nlet is_charged = me.charge > 3;";
    assert_eq!(found(log, "mine.rs"), [expected]);
    assert_eq!(Diagnostic::find_in(log, "mine.rs")[0].column, Some(29));
}

#[test]
fn a_repeated_log_gives_each_message_once_and_a_strategys_own_prints_give_none() {
    let log = "aim: error: 0.3\nerror: 0.2\nmine.py:2: warning: odd\nbotfield: too many drawings
Traceback (most recent call last):\n  File \"mine.py\", line 4, in move\n    1 / 0
mine.py:4: error: ZeroDivisionError\n  File \"mine.py\", line 9, in work\n    x[1]\nIndexError\n";
    let expected = [
        "mine.py:2: warning: odd",
        "mine.py: warning: too many drawings",
        "mine.py:4: error: ZeroDivisionError",
        "mine.py:9: error: IndexError",
    ];
    assert_eq!(found(&log.repeat(2), "mine.py"), expected);
}
