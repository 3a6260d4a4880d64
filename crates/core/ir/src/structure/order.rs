//! Orders a graph as a tree of loops, each in topological order from its head.

use super::Node;

/// Loops inside more loops than this are not told apart, which keeps the search linear.
const DEEPEST_LOOP: usize = 24;
/// A longer list of items is cut into groups, since each item may need a block around all before it.
const LONGEST_LIST: usize = 32;

/// A part of the function, in the order in which work-items pass through it.
pub(super) enum Item {
    Node(usize),
    /// With the flag, a loop: its nodes may jump back.
    Group(Vec<Item>, bool),
}

/// The nodes that the first one reaches.
pub(super) fn items(nodes: &[Node]) -> Vec<Item> {
    let zeros = || vec![0; nodes.len()];
    Order { nodes, region: zeros(), regions: 0, number: zeros(), low: zeros() }.items(0, 0, 0)
}

/// Finds loops as strongly connected components, and the loops in each after cutting the edges to its head.
struct Order<'a> {
    nodes: &'a [Node],
    /// The innermost loop found so far around each node.
    region: Vec<usize>,
    regions: usize,
    /// Tarjan's numbers; 0 for a node that the current search has not met.
    number: Vec<usize>,
    low: Vec<usize>,
}

impl Order<'_> {
    /// The items of a region, in topological order from its head.
    fn items(&mut self, region: usize, head: usize, depth: usize) -> Vec<Item> {
        // The edges back to a loop's head are cut. Those to the graph's entry make a loop like any other.
        let cut = (depth > 0).then_some(head);
        let components = self.components(region, head, cut);
        let mut is_entry = rustc_hash::FxHashSet::from_iter([head]);
        for &node in components.iter().flatten() {
            is_entry.extend(self.nodes[node].successors.iter().filter(|&&next| self.region[next] != self.region[node]));
        }
        let mut items = Vec::new();
        for mut members in components.into_iter().rev() {
            let first = members[0];
            if members.len() == 1 && (Some(first) == cut || !self.nodes[first].successors.contains(&first)) {
                items.push(Item::Node(first));
                continue;
            }
            // Of several entries the earliest in the source is the head, and the others are jumped to from there.
            members.sort_by_key(|&node| self.nodes[node].rank);
            let inner_head = members.iter().copied().find(|node| is_entry.contains(node)).unwrap_or(first);
            members.iter().for_each(|&node| self.number[node] = 0);
            let inner = match depth {
                DEEPEST_LOOP => shorten(members.into_iter().map(Item::Node).collect()),
                _ => self.items(self.region[first], inner_head, depth + 1),
            };
            items.push(Item::Group(inner, true));
        }
        shorten(items)
    }

    /// The components that `head` reaches inside `region` without going to `cut`, last first. Each becomes a region.
    fn components(&mut self, region: usize, head: usize, cut: Option<usize>) -> Vec<Vec<usize>> {
        let (mut components, mut open, mut count) = (Vec::new(), Vec::new(), 0);
        let mut path = vec![(head, 0)];
        while let Some(&mut (node, ref mut tried)) = path.last_mut() {
            if *tried == 0 {
                count += 1;
                (self.number[node], self.low[node]) = (count, count);
                open.push(node);
            }
            // Trying the last successor first leaves the first one earliest in the order.
            let next = self.nodes[node].successors.iter().rev().nth(*tried).copied();
            *tried += 1;
            match next {
                Some(next) if Some(next) == cut || self.region[next] != region => {}
                Some(next) if self.number[next] == 0 => path.push((next, 0)),
                Some(next) => self.low[node] = self.low[node].min(self.number[next]),
                None => {
                    path.pop();
                    if self.low[node] == self.number[node] {
                        let members = open.split_off(open.iter().rposition(|&member| member == node).unwrap_or(0));
                        self.regions += 1;
                        members.iter().for_each(|&member| self.region[member] = self.regions);
                        components.push(members);
                    } else if let Some(&(parent, _)) = path.last() {
                        self.low[parent] = self.low[parent].min(self.low[node]);
                    }
                }
            }
        }
        components
    }
}

fn shorten(mut items: Vec<Item>) -> Vec<Item> {
    while items.len() > LONGEST_LIST {
        let mut rest = items.into_iter().peekable();
        items = std::iter::from_fn(|| {
            rest.peek().is_some().then(|| Item::Group(rest.by_ref().take(LONGEST_LIST).collect(), false))
        })
        .collect();
    }
    items
}
