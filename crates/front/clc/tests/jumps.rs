//! Random flow graphs, written with `goto`, must visit their labels in the order that following the graph does.

use crate::{Random, build, on_large_stack, run};
use std::fmt::Write;

const WORK_ITEMS: u32 = 8;
const STEPS: u32 = 60;

/// Each label hashes its number into `h`, and then chooses one of its targets by `h`.
fn source(graph: &[Vec<usize>]) -> String {
    let mut text = format!("kernel void test(global uint *result) {{ uint h = get_global_id(0), left = {STEPS};\n");
    for (label, targets) in graph.iter().enumerate() {
        write!(text, "l{label}: h = h * 2654435761u + {label}; if (!--left) goto done; ").unwrap();
        match targets[..] {
            [only] if only == label + 1 => Ok(()),
            [only] => write!(text, "goto l{only};"),
            [a, b] if label % 2 == 0 => write!(text, "if ((h >> 9) % 2 == 0) goto l{a}; else goto l{b};"),
            [a, b] => write!(text, "for (;;) {{ if ((h >> 9) % 2) break; goto l{a}; }} goto l{b};"),
            _ => write!(
                text,
                "switch ((h >> 9) % 3) {{ case 0: goto l{}; default: break; case 1: goto l{}; }} goto l{};",
                targets[0], targets[1], targets[2]
            ),
        }
        .unwrap();
        text.push('\n');
    }
    text + &format!("l{}: done: result[get_global_id(0)] = h; }}", graph.len())
}

fn follow(graph: &[Vec<usize>], mut h: u32) -> u32 {
    let mut label = 0;
    for _ in 0..STEPS {
        let Some(targets) = graph.get(label) else { break };
        h = h.wrapping_mul(2654435761).wrapping_add(label as u32);
        label = targets[(h >> 9) as usize % targets.len()];
    }
    h
}

#[test]
fn gotos_follow_their_graph() {
    on_large_stack(|| {
        for seed in 0..400 {
            let mut random = Random(seed);
            let labels = 1 + random.below(if seed % 40 == 0 { 700 } else { 20 });
            let reach = if seed % 3 == 0 { 5 } else { 2 * labels };
            let target = |label: usize, random: &mut Random| {
                (label + 1 + random.below(reach)).saturating_sub(reach / 2).min(labels)
            };
            let graph: Vec<Vec<usize>> =
                (0..labels).map(|label| (0..=random.below(3)).map(|_| target(label, &mut random)).collect()).collect();
            let (text, mut buffer) = (source(&graph), [0u32; WORK_ITEMS as usize]);
            run(&build(&text, "").unwrap(), &mut buffer, WORK_ITEMS);
            assert_eq!(buffer.to_vec(), (0..WORK_ITEMS).map(|id| follow(&graph, id)).collect::<Vec<_>>(), "{text}");
        }
    });
}
