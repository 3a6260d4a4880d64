//! Decides how each jump gets to its target.
//!
//! Items come in topological order, and a jump forward leaves a block that ends just before its target, so work-items
//! that part meet again as early as the graph allows. A jump back continues the loop around both ends. A group that is
//! entered anywhere but at its start begins with a switch on a variable in which each such jump names its target.

use super::Node;
use super::order::Item;

/// A place in the tree: an index among a group's items.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Position {
    pub(super) group: usize,
    pub(super) index: usize,
}

#[derive(Default)]
pub(super) struct Group {
    pub(super) is_loop: bool,
    /// The first node of the whole group.
    pub(super) first: usize,
    /// The nodes in it that are jumped to from outside or from later in it, each with the index of its item.
    pub(super) entries: Vec<(usize, usize)>,
    /// For each item that needs a block to end before it, the item before which that block starts.
    pub(super) block_starts: Vec<Option<usize>>,
}

impl Group {
    pub(super) fn dispatches(&self) -> bool {
        self.entries.iter().any(|&(node, _)| node != self.first)
    }
}

/// How a jump gets from one node to another.
pub(super) enum Route {
    /// The target is the next item.
    Fall,
    Forward(Position),
    Back(usize),
}

pub(super) struct Plan {
    /// In preorder.
    pub(super) groups: Vec<Group>,
    /// The way from the root to each node; empty if it is never reached.
    paths: Vec<Vec<Position>>,
    /// Whether a jump to the node must name it.
    pub(super) is_named: Vec<bool>,
}

impl Plan {
    pub(super) fn new(nodes: &[Node], items: &[Item]) -> Plan {
        let mut plan =
            Plan { paths: vec![Vec::new(); nodes.len()], is_named: vec![false; nodes.len()], groups: Vec::new() };
        plan.number(items, false, &mut Vec::new());
        for (from, node) in nodes.iter().enumerate() {
            for &to in node.successors.iter().filter(|_| !plan.paths[from].is_empty()) {
                let (route, entered) = plan.route(from, to);
                if let Route::Forward(target) = route {
                    let source = plan.paths[from][entered - 1].index;
                    let start = plan.groups[target.group].block_starts[target.index].get_or_insert(source);
                    *start = source.min(*start);
                }
                for position in &plan.paths[to][entered..] {
                    plan.groups[position.group].entries.push((to, position.index));
                }
            }
        }
        for group in plan.groups.iter_mut().filter(|group| group.dispatches()) {
            group.entries.sort_unstable();
            group.entries.dedup();
            for &(node, index) in &group.entries {
                plan.is_named[node] = true;
                group.block_starts[index] = (index > 0).then_some(0);
            }
        }
        plan
    }

    /// Returns the group's first node.
    fn number(&mut self, items: &[Item], is_loop: bool, path: &mut Vec<Position>) -> usize {
        let group = self.groups.len();
        self.groups.push(Group { is_loop, block_starts: vec![None; items.len()], ..Group::default() });
        for (index, item) in items.iter().enumerate() {
            path.push(Position { group, index });
            let first = match item {
                Item::Node(node) => {
                    self.paths[*node] = path.clone();
                    *node
                }
                Item::Group(inner, is_loop) => self.number(inner, *is_loop, path),
            };
            path.pop();
            if index == 0 {
                self.groups[group].first = first;
            }
        }
        self.groups[group].first
    }

    /// The route of a jump, and the level on the target's path of the first group that it enters.
    pub(super) fn route(&self, from: usize, to: usize) -> (Route, usize) {
        let (source, target) = (&self.paths[from], &self.paths[to]);
        let level = source.iter().zip(target).position(|(a, b)| a != b).unwrap_or(source.len() - 1);
        if source[level].index < target[level].index {
            let falls = level + 1 == source.len() && source[level].index + 1 == target[level].index;
            return (if falls { Route::Fall } else { Route::Forward(target[level]) }, level + 1);
        }
        let level =
            (0..=level).rfind(|&level| self.groups[source[level].group].is_loop).expect("only a loop has edges back");
        (Route::Back(source[level].group), level)
    }
}
