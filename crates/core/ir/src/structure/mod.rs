//! The structuriser: any control-flow graph in, regions out.
//!
//! A front end describes its graph as [`Node`]s, and [`structurise`] calls back for the [`Code`] of each node that can
//! be reached, once. No node is copied, so a barrier stays one barrier, even in a loop with several entries.
//!
//! Nodes land in different regions, so a value that one node makes and another uses must pass through a slot. A phi is
//! a slot that [`Code::edge`] stores to. Optimisation turns those slots back into values.

mod emit;
mod order;
mod plan;

use crate::{Builder, Unroll, Value};

/// A basic block of the graph.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The nodes that it may go to, by index. Where there is a choice of order, an earlier one comes earlier.
    pub successors: Vec<usize>,
    /// What the source asked of the loop that starts here.
    pub unroll: Unroll,
    /// Its place in the source. Of a loop's several entries, the earliest becomes its head.
    pub rank: usize,
}

/// How a node chooses among its successors.
#[derive(Clone, Debug)]
pub enum Exit {
    /// To the only successor. A node that has none must have emitted a terminator.
    Jump,
    /// To the first successor if the value is true, else to the second.
    Branch(Value),
    /// To the first successor by default. Each case is a value and the position of a successor.
    Switch(Value, Vec<(u64, u32)>),
}

/// The code of a graph's nodes.
pub trait Code<'f> {
    /// What the code is appended with.
    fn builder(&mut self) -> &mut Builder<'f>;

    /// Appends a node's instructions.
    fn node(&mut self, node: usize) -> Exit;

    /// Appends what happens on the way from one node to another. The values that `from` made are visible.
    fn edge(&mut self, _from: usize, _to: usize) {}
}

/// Appends a whole graph, whose first node is its entry. The time taken and the depth of nesting are near-linear and
/// near-logarithmic in its size.
pub fn structurise<'f>(nodes: &[Node], code: &mut impl Code<'f>) {
    let items = order::items(nodes);
    emit::emit(nodes, &items, plan::Plan::new(nodes, &items), code);
}
