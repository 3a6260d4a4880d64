//! Keeps a pixel shader's inputs within reach of `EvaluateAttribute…` and `GetAttributeAtVertex`, which need the input
//! itself, where the source works on a copy.

use abreast_ir::Space;

use super::Lowering;
use super::places::{Location, Node, NodeId, Place};
use crate::ast::{ExprId, ExprKind, Program, VariableId};
use crate::types::{Field, Type};

impl Program {
    /// The fields that lead from a variable towards a part of it, as far as the first step of another kind.
    fn field_path(&self, mut part: ExprId) -> Vec<u32> {
        let mut path = Vec::new();
        loop {
            part = match self[part].kind {
                ExprKind::Field(base, index) => {
                    path.insert(0, index);
                    base
                }
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Convert(base) => {
                    path.clear();
                    base
                }
                ExprKind::Variable(_) => return path,
                _ => return Vec::new(),
            }
        }
    }

    fn is_member_chain(&self, mut id: ExprId) -> bool {
        while let ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) = self[id].kind {
            id = base;
        }
        matches!(self[id].kind, ExprKind::Variable(_))
    }
}

impl Lowering<'_, '_> {
    /// What a variable that starts as `source` can be, if that is made of inputs: only the members that it changes are copied.
    pub(super) fn view_of_inputs(&mut self, variable: VariableId, source: &Place) -> Option<Place> {
        let program = self.program;
        let writes = program.struct_writes.iter().filter(|write| write.0 == variable);
        let paths: Vec<Vec<u32>> = writes.map(|write| program.field_path(write.1)).collect();
        match &source.location {
            &Location::Split(node, None) if matches!(source.ty, Type::Struct(_)) && self.has_inputs(node) => {
                let paths: Vec<&[u32]> = paths.iter().map(Vec::as_slice).collect();
                let node = self.with_own_members(source.ty, node, &paths);
                Some(self.split(source.ty, node, None))
            }
            _ if program[variable].written => None,
            Location::Swizzle(whole, _) => self.is_read_only(whole).then(|| source.clone()),
            _ => self.is_read_only(source).then(|| source.clone()),
        }
    }

    /// The same for a local, from its initialiser.
    pub(super) fn local_view_of_inputs(&mut self, variable: VariableId) -> Option<Place> {
        let value = self.program[variable].initializer.filter(|_| self.program[variable].needs_identity)?;
        let source = self.program.is_member_chain(value).then(|| self.place(value))?;
        self.view_of_inputs(variable, &source)
    }

    fn has_inputs(&self, node: NodeId) -> bool {
        match &self.unit.nodes[node] {
            Node::Parts(parts) => parts.iter().any(|&part| self.has_inputs(part)),
            node => matches!(node, Node::Interface(leaf) if !leaf.is_output),
        }
    }

    /// A node in which the parts at the end of `paths`, and those that were copies already, are new copies.
    fn with_own_members(&mut self, ty: Type, node: NodeId, paths: &[&[u32]]) -> NodeId {
        let made = match self.unit.nodes[node].clone() {
            Node::Parts(parts) if matches!(ty, Type::Struct(_)) && paths.iter().all(|path| !path.is_empty()) => {
                let fields = self.types.fields(ty);
                let member = |(field, index): (&Field, u32)| {
                    let inner: Vec<&[u32]> = paths.iter().filter_map(|path| path.strip_prefix(&[index])).collect();
                    self.with_own_members(field.declaration.ty, parts[index as usize], &inner)
                };
                Node::Parts(fields.iter().zip(0..).map(member).collect())
            }
            Node::Nothing => return node,
            other if paths.is_empty() && !matches!(other, Node::Private(_)) => return node,
            _ => {
                // Nothing is recursive, so a global can serve as one function's variable.
                let global = self.unit.new_global("copy", ty, Space::Private, self.ir.span);
                let (copy, original) = (self.global_place(ty, global), self.split(ty, node, None));
                self.copy(&copy, &original);
                Node::Private(global)
            }
        };
        self.unit.nodes.push(made)
    }
}
