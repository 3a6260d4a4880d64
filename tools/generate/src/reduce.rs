//! Makes a failing kernel smaller.

use crate::Case;
use crate::tree::{CLOSE, OPEN, Part, SEPARATOR, Statement};

/// One attempt at shrinking: it counts down `skip` over the places that it could change, and changes that one.
type Edit = fn(&mut Vec<Statement>, usize, &mut usize) -> bool;

/// Deletes launches, statements and expressions for as long as the kernel `still_fails`.
///
/// The test must answer `false` for a kernel that does not compile. All others stay well defined.
pub fn reduce(mut case: Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    loop {
        let mut shrunk = false;
        for step in (0..case.sequence.len()).rev() {
            let mut candidate = case.clone();
            candidate.sequence.remove(step);
            if !candidate.sequence.is_empty() && still_fails(&candidate) {
                (case, shrunk) = (candidate, true);
            }
        }
        for edit in [delete as Edit, unwrap, replace_expression] {
            let mut place = 0;
            loop {
                let mut candidate = case.clone();
                if !apply(&mut candidate.declarations, edit, &mut place.clone()) {
                    break;
                }
                if still_fails(&candidate) {
                    (case, shrunk) = (candidate, true);
                } else {
                    place += 1;
                }
            }
        }
        if !shrunk {
            return case;
        }
    }
}

/// Goes from the last statement to the first, so that uses are deleted before their declarations are tried.
fn apply(statements: &mut Vec<Statement>, edit: Edit, skip: &mut usize) -> bool {
    (0..statements.len()).rev().any(|index| {
        edit(statements, index, skip)
            || statements[index].parts.iter_mut().any(|part| match part {
                Part::Body(body) => apply(body, edit, skip),
                Part::Line(_) => false,
            })
    })
}

fn is_due(skip: &mut usize) -> bool {
    skip.checked_sub(1).map(|left| *skip = left).is_none()
}

fn delete(statements: &mut Vec<Statement>, index: usize, skip: &mut usize) -> bool {
    is_due(skip).then(|| statements.remove(index)).is_some()
}

fn unwrap(statements: &mut Vec<Statement>, index: usize, skip: &mut usize) -> bool {
    let statement = &statements[index];
    let body = statement.parts.iter().find_map(|part| match part {
        Part::Body(body) if statement.unwraps && is_due(skip) => Some(body.clone()),
        _ => None,
    });
    body.map(|body| drop(statements.splice(index..=index, body))).is_some()
}

#[expect(clippy::ptr_arg, reason = "it is an `Edit`")]
fn replace_expression(statements: &mut Vec<Statement>, index: usize, skip: &mut usize) -> bool {
    for part in &mut statements[index].parts {
        let Part::Line(line) = part else { continue };
        let Some((start, _)) = line.match_indices(OPEN).find(|_| is_due(skip)) else { continue };
        let marked = &line[start..];
        let mut depth = 0;
        let length = marked.find(|character| {
            depth += i32::from(character == OPEN) - i32::from(character == CLOSE);
            depth == 0
        });
        let ty = &marked[OPEN.len_utf8()..marked.find(SEPARATOR).expect("a mark names its type")];
        let end = start + length.expect("marks are balanced") + CLOSE.len_utf8();
        line.replace_range(start..end, &format!("(({ty})1)"));
        return true;
    }
    false
}
